using System.Numerics;
using Emberline.Native;

namespace Emberline;

/// <summary>A named transform in an owner's own space.</summary>
/// <param name="name">The part's name.</param>
/// <param name="offset">The part's offset from the owner's origin.</param>
/// <param name="rotation">The part's rotation, or null for none.</param>
public readonly struct Part(string name, Vector3 offset, Quaternion? rotation = null)
{
    internal EmberlinePart ToNative(CallMemory memory) =>
        new() { Name = memory.Text(name, nameof(name)), Position = offset, Rotation = rotation };
}

/// <summary>What an event says of an owner. What is null stays as it is.</summary>
public sealed class OwnerOptions
{
    /// <summary>Where the owner is. Until a new owner has a position, nothing on it shows.</summary>
    public Position? Position { get; set; }

    /// <summary>The owner's rotation.</summary>
    public Quaternion? Rotation { get; set; }

    /// <summary>A new owner's scale, from 1/64 to 64.</summary>
    public float? Scale { get; set; }

    /// <summary>A new owner's layer, from 0 to 63.</summary>
    public uint Layer { get; set; }

    /// <summary>The parts to add or move. An owner has up to 256.</summary>
    public ReadOnlyMemory<Part> Parts { get; set; }

    /// <summary>The corners of the owner's box at rest, for its shadow, its foam and its side of water.</summary>
    public (Vector3 Low, Vector3 High)? Bounds { get; set; }

    /// <summary>How far the owner's transparent parts lie from its origin. Its effects draw after those.</summary>
    public float? Reach { get; set; }

    /// <summary>Whether the owner's footprints and foam have limits of their own.</summary>
    public bool? Important { get; set; }

    /// <summary>Whether the owner is hidden, so that nothing on it shows or emits.</summary>
    public bool? Hidden { get; set; }

    /// <summary>Whether the owner is ready. While it is not, its scripts wait.</summary>
    public bool? Ready { get; set; }

    /// <summary>Whether views get the owner's pose, so that a game can put its own in its place.</summary>
    public bool? Hosted { get; set; }

    internal unsafe EmberlineOwner ToNative(ulong id, CallMemory memory)
    {
        ReadOnlySpan<Part> parts = Parts.Span;
        EmberlinePart* list = memory.Allocate<EmberlinePart>(parts.Length);
        for (int index = 0; index < parts.Length; index++)
        {
            list[index] = parts[index].ToNative(memory);
        }
        return new EmberlineOwner
        {
            Id = id,
            Position = Position ?? default,
            HasPosition = Position.HasValue,
            Rotation = Rotation,
            Scale = ZeroDefault.For(Scale, nameof(Scale)),
            Layer = Layer,
            Parts = list,
            PartCount = (uint)parts.Length,
            BoundsLow = Bounds?.Low ?? default,
            BoundsHigh = Bounds?.High ?? default,
            Reach = Reach ?? 0,
            HasReach = Reach.HasValue,
            Important = ToSwitch(Important),
            Hidden = ToSwitch(Hidden),
            Ready = ToSwitch(Ready),
            Hosted = ToSwitch(Hosted),
        };
    }

    private static EmberlineSwitch ToSwitch(bool? setting) => setting switch
    {
        null => EmberlineSwitch.Keep,
        true => EmberlineSwitch.On,
        false => EmberlineSwitch.Off,
    };
}
