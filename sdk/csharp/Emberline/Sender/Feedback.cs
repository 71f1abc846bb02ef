using System.Numerics;
using Emberline.Native;

namespace Emberline;

/// <summary>
/// One thing that a stage has told its game server. Each kind that this release knows has a subclass.
/// </summary>
public class Feedback
{
    internal Feedback(in EmberlineFeedback lent)
    {
        Tick = lent.Tick;
        Id = lent.Id;
        Json = CallMemory.Read(lent.Json);
    }

    /// <summary>The tick that it is about.</summary>
    public ulong Tick { get; }

    /// <summary>The id of the question, of the sightline, or of the instance; 0 for none.</summary>
    public ulong Id { get; }

    /// <summary>The whole item as JSON, just as <c>emberline send</c> prints it.</summary>
    public string Json { get; }

    /// <inheritdoc/>
    public override string ToString() => Json;

    internal static Feedback From(in EmberlineFeedback lent) => lent.Kind switch
    {
        EmberlineFeedbackKind.Sight => new SightAnswer(lent),
        EmberlineFeedbackKind.Sightline => new SightlineChange(lent),
        EmberlineFeedbackKind.End => new InstanceEnd(lent),
        EmberlineFeedbackKind.Hit => new Hit(lent),
        _ => new Feedback(lent),
    };
}

/// <summary>How much light gets along a line.</summary>
public sealed class SightAnswer : Feedback
{
    internal SightAnswer(in EmberlineFeedback lent)
        : base(lent)
    {
        Number = lent.Number;
        Transmittance = lent.Transmittance;
    }

    /// <summary>The number that <see cref="Client.Sight"/> returned for the question.</summary>
    public ulong Number { get; }

    /// <summary>The share of light that gets through, from 0 to 1.</summary>
    public float Transmittance { get; }
}

/// <summary>The new state of a standing line.</summary>
public sealed class SightlineChange : Feedback
{
    internal SightlineChange(in EmberlineFeedback lent)
        : base(lent)
    {
        Transmittance = lent.Transmittance;
        Blocked = lent.Blocked;
    }

    /// <summary>The share of light that got through at that tick, from 0 to 1.</summary>
    public float Transmittance { get; }

    /// <summary>Whether the line is blocked from now on.</summary>
    public bool Blocked { get; }
}

/// <summary>The end of an instance that had an id, which is free now.</summary>
public sealed class InstanceEnd : Feedback
{
    internal InstanceEnd(in EmberlineFeedback lent)
        : base(lent)
    {
        Effect = CallMemory.Read(lent.Effect);
        Stopped = lent.Stopped;
    }

    /// <summary>The name of its effect, which is empty for a bare owner.</summary>
    public string Effect { get; }

    /// <summary>Whether an event or its owner ended it, and not its own time.</summary>
    public bool Stopped { get; }
}

/// <summary>Where a particle whose emitter has <c>motion.collision.report</c> has hit something, and what.</summary>
public sealed class Hit : Feedback
{
    internal Hit(in EmberlineFeedback lent)
        : base(lent)
    {
        Effect = CallMemory.Read(lent.Effect);
        Emitter = CallMemory.Read(lent.Emitter);
        Position = lent.Position;
        Normal = lent.Normal;
        Speed = lent.Speed;
        Surface = lent.Surface;
        SurfaceId = lent.SurfaceId;
    }

    /// <summary>The name of the instance's effect.</summary>
    public string Effect { get; }

    /// <summary>The emitter's place in its file, as "0/2" for the third child of the first.</summary>
    public string Emitter { get; }

    /// <summary>The point of the surface, in the world.</summary>
    public Position Position { get; }

    /// <summary>The unit vector out of the surface.</summary>
    public Vector3 Normal { get; }

    /// <summary>The particle's speed before the hit.</summary>
    public float Speed { get; }

    /// <summary>What kind of thing it has hit.</summary>
    public Surface Surface { get; }

    /// <summary>The id of that thing, if this sender made it; otherwise 0.</summary>
    public ulong SurfaceId { get; }
}

/// <summary>What a particle can hit.</summary>
[CName("EmberlineSurface")]
public enum Surface
{
    /// <summary>Something that only the item's JSON names.</summary>
    Other = 0,

    /// <summary>The level ground.</summary>
    Ground = 1,

    /// <summary>A terrain.</summary>
    Terrain = 2,

    /// <summary>A collider.</summary>
    Collider = 3,

    /// <summary>A solid model.</summary>
    Model = 4,
}
