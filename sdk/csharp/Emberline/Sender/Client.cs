using System.Diagnostics.CodeAnalysis;
using Emberline.Native;
using static Emberline.Native.SenderCalls;

namespace Emberline;

/// <summary>A game server's connection to one stage, which it makes and remakes in the background.</summary>
/// <remarks>
/// Any thread may use it. Each call that sends only queues its event, and returns the event's number. Only
/// <see cref="Flush"/> and <see cref="Dispose"/> wait. Units are metres, seconds and radians, and +Y is up.
/// </remarks>
public sealed partial class Client : IDisposable
{
    private static readonly TimeSpan DefaultTimeout = TimeSpan.FromSeconds(10);

    private readonly ClientHandle handle;

    /// <summary>Returns at once, and connects in the background.</summary>
    /// <param name="url">The URL that <c>emberline serve</c> prints.</param>
    /// <param name="name">The name that instance ids belong to. Give each game server its own.</param>
    /// <param name="linger">
    /// Has the client's instances stop once it has been gone this long, rounded up to seconds.
    /// </param>
    /// <exception cref="ArgumentException">The URL or the name is malformed.</exception>
    public Client(string url, string name, TimeSpan? linger = null)
    {
        // C takes 0 for never.
        uint lingerSeconds = linger is { } time ? Math.Max(1, RoundUp(time.TotalSeconds, nameof(linger))) : 0;
        using var memory = new CallMemory();
        IntPtr urlText = memory.Text(url, nameof(url));
        Check(emberline_start(urlText, memory.Text(name, nameof(name)), lingerSeconds, out handle));
    }

    private ClientHandle Handle => handle.IsClosed ? throw new ObjectDisposedException(nameof(Client)) : handle;

    /// <summary>Sends an event of any kind, written as a line for <c>emberline send</c> with no "at".</summary>
    /// <exception cref="ArgumentException">The line is not one event, or has a key that its event lacks.</exception>
    public ulong SendJson(string json)
    {
        using var memory = new CallMemory();
        Check(emberline_send_json(Handle, memory.Text(json, nameof(json)), out ulong number));
        return number;
    }

    /// <summary>Says what the game's clock reads now. Frames carry it on to viewers.</summary>
    public void SetGameTime(double seconds) => Check(emberline_set_game_time(Handle, seconds));

    /// <summary>Gives the token for later connections.</summary>
    public void SetToken(string token)
    {
        using var memory = new CallMemory();
        Check(emberline_set_token(Handle, memory.Text(token, nameof(token))));
    }

    /// <summary>
    /// Waits until the daemon has acknowledged every event so far. Their refusals and answers are then here.
    /// </summary>
    /// <param name="timeout">How long to wait. The default is 10 s.</param>
    /// <exception cref="EmberlineException">
    /// The time is up. The client keeps its events, and goes on trying.
    /// </exception>
    public void Flush(TimeSpan? timeout = null)
    {
        double milliseconds = (timeout ?? DefaultTimeout).TotalMilliseconds;
        Check(emberline_flush(Handle, RoundUp(milliseconds, nameof(timeout))));
    }

    /// <summary>Takes the oldest refusal, if there is one, without waiting. The latest 65,536 are kept.</summary>
    public bool TryTakeRefusal([NotNullWhen(true)] out Refusal? refusal)
    {
        refusal = emberline_next_refusal(Handle, out EmberlineRefusal lent) ? new Refusal(lent) : null;
        return refusal is not null;
    }

    /// <summary>
    /// Takes the oldest item of feedback, if there is one, without waiting. The latest 65,536 are kept.
    /// </summary>
    public bool TryTakeFeedback([NotNullWhen(true)] out Feedback? feedback)
    {
        feedback = emberline_next_feedback(Handle, out EmberlineFeedback lent) ? Feedback.From(lent) : null;
        return feedback is not null;
    }

    /// <summary>Says how the client is doing.</summary>
    public ClientStatus GetStatus()
    {
        Check(emberline_status(Handle, out EmberlineStatus status));
        return new ClientStatus(status, emberline_feedback_lost(Handle));
    }

    /// <summary>
    /// Gives the daemon up to 2 s to acknowledge the last events, and ends the connection and the thread.
    /// </summary>
    public void Dispose() => handle.Dispose();

    private static uint RoundUp(double time, string name)
    {
        if (time < 0)
        {
            throw new ArgumentOutOfRangeException(name, "a time must be 0 or more");
        }
        return (uint)Math.Min(Math.Ceiling(time), uint.MaxValue);
    }
}
