using Emberline.Native;

namespace Emberline;

/// <summary>An event that the daemon refused. The other events were not affected.</summary>
public sealed class Refusal
{
    internal Refusal(in EmberlineRefusal lent)
    {
        Number = lent.Number;
        Reason = (RefusalReason)lent.Reason;
        Message = CallMemory.Read(lent.Message);
    }

    /// <summary>
    /// The number that the event's call returned, or 0 for an event that restored the client's state.
    /// </summary>
    public ulong Number { get; }

    /// <summary>Why the event was refused, for programs to act on.</summary>
    public RefusalReason Reason { get; }

    /// <summary>Why the event was refused, for people to read.</summary>
    public string Message { get; }

    /// <inheritdoc/>
    public override string ToString() => Message;
}

/// <summary>Why the daemon refused an event. A newer daemon may give a number that has no name here.</summary>
public enum RefusalReason
{
    /// <summary>The daemon gave no reason.</summary>
    Unspecified = 0,

    /// <summary>A number is not finite, or is out of its range.</summary>
    InvalidValue = 1,

    /// <summary>The daemon's library has no such effect.</summary>
    UnknownEffect = 2,

    /// <summary>The id was never spawned under this sender's name, or its instance has ended.</summary>
    UnknownId = 3,

    /// <summary>The effect has no such parameter.</summary>
    UnknownParameter = 4,

    /// <summary>The daemon is too old to know this kind of event.</summary>
    UnknownEvent = 5,

    /// <summary>A stated limit was reached.</summary>
    Limit = 6,

    /// <summary>The stage closed before it reached the event.</summary>
    StageClosed = 7,

    /// <summary>The library has no such script.</summary>
    UnknownScript = 8,

    /// <summary>The owner has no such part.</summary>
    UnknownPart = 9,

    /// <summary>The instance would come to follow itself.</summary>
    AttachmentCycle = 10,

    /// <summary>A batch's lists do not make whole, finite primitives.</summary>
    MalformedBatch = 11,

    /// <summary>A batch names a texture that is neither built in nor an effect's.</summary>
    UnknownTexture = 12,

    /// <summary>The daemon has nowhere to record to.</summary>
    CannotRecord = 13,

    /// <summary>The daemon's library has no such model.</summary>
    UnknownModel = 14,

    /// <summary>The instance has no model, or its model lacks the clip.</summary>
    UnknownClip = 15,

    /// <summary>The token does not cover the event's layer.</summary>
    Forbidden = 16,

    /// <summary>The daemon's library has no such sound file, or cannot use it.</summary>
    UnknownSound = 18,
}
