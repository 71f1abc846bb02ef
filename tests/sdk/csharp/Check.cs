using System.Runtime.CompilerServices;

/// <summary>Assertions and waiting. The test that runs this program limits its time.</summary>
static class Check
{
    public static void That(bool condition, [CallerArgumentExpression(nameof(condition))] string failure = "")
    {
        if (!condition)
        {
            throw new InvalidOperationException($"check failed: {failure}");
        }
    }

    /// <summary>Makes a call, which must throw an exception whose message has these words.</summary>
    public static TException Throws<TException>(Action call, string words)
        where TException : Exception
    {
        try
        {
            call();
        }
        catch (TException exception)
        {
            That(exception.Message.Contains(words), $"\"{exception.Message}\" lacks \"{words}\"");
            return exception;
        }
        throw new InvalidOperationException($"no {typeof(TException).Name} was thrown about \"{words}\"");
    }

    public static void WaitUntil(Func<bool> condition)
    {
        while (!condition())
        {
            Thread.Sleep(10);
        }
    }
}
