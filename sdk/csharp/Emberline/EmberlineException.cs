using Emberline.Native;

namespace Emberline;

/// <summary>What kind of failure a call has met. Later releases may add kinds.</summary>
[CName("EmberlineResult")]
public enum ErrorCode
{
    /// <summary>Nothing has failed.</summary>
    Ok = 0,

    /// <summary>An argument is malformed or too large. A call throws <see cref="ArgumentException"/> for it.</summary>
    Invalid = 1,

    /// <summary>The daemon cannot be reached, or has not answered in time.</summary>
    Connection = 2,

    /// <summary>The daemon does not accept the token.</summary>
    Denied = 3,

    /// <summary>The stage was closed. A new client would open a new one.</summary>
    StageClosed = 4,

    /// <summary>Too much waits for the daemon. The event was not taken.</summary>
    QueueFull = 5,

    /// <summary>The native library has a fault.</summary>
    Internal = 6,
}

/// <summary>A failure of the native library, whose message gives the cause.</summary>
public sealed class EmberlineException : Exception
{
    internal EmberlineException(ErrorCode code, string message)
        : base(message)
    {
        Code = code;
    }

    /// <summary>What kind of failure it is.</summary>
    public ErrorCode Code { get; }

    internal static Exception For(ErrorCode code, string message) =>
        code == ErrorCode.Invalid ? new ArgumentException(message) : new EmberlineException(code, message);
}
