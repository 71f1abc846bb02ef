using Emberline.Native;

namespace Emberline;

/// <summary>How a client is doing. The counts are since it was made.</summary>
public readonly struct ClientStatus
{
    internal ClientStatus(in EmberlineStatus status, ulong feedbackLost)
    {
        Connected = status.Connected;
        Fault = status.Fault;
        Queued = status.Queued;
        Dropped = status.Dropped;
        Refused = status.Refused;
        Restorations = status.Restorations;
        Forgotten = status.Forgotten;
        FeedbackLost = feedbackLost;
    }

    /// <summary>Whether the client has a connection now.</summary>
    public bool Connected { get; }

    /// <summary>Why the client has no connection, once an attempt has failed.</summary>
    public ErrorCode Fault { get; }

    /// <summary>The number of events that wait to be acknowledged.</summary>
    public ulong Queued { get; }

    /// <summary>The number of events that will never show.</summary>
    public ulong Dropped { get; }

    /// <summary>The number of events that the daemon refused.</summary>
    public ulong Refused { get; }

    /// <summary>The number of times that the client has sent its state again.</summary>
    public ulong Restorations { get; }

    /// <summary>The number of events that the client had no room to remember, and will not restore.</summary>
    public ulong Forgotten { get; }

    /// <summary>The number of items of feedback that never came, or that were left untaken for too long.</summary>
    public ulong FeedbackLost { get; }
}
