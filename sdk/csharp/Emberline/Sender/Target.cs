using System.Numerics;
using Emberline.Native;

namespace Emberline;

/// <summary>
/// A point in the world, or on an owner. Beams and lines of sight link these, and sounds come from them.
/// </summary>
public readonly struct Target
{
    private readonly Position position;
    private readonly ulong owner;
    private readonly string? part;

    private Target(Position position, ulong owner, string? part)
    {
        this.position = position;
        this.owner = owner;
        this.part = part;
    }

    /// <summary>Makes a fixed point in the world.</summary>
    public static implicit operator Target(Position point) => new(point, 0, null);

    /// <summary>Makes a fixed point in the world.</summary>
    public static implicit operator Target(Vector3 point) => new(point, 0, null);

    /// <summary>Makes a point that follows an owner.</summary>
    /// <param name="owner">The id of the owner's instance.</param>
    /// <param name="part">The part to follow, or null for the owner's root.</param>
    /// <param name="offset">The point, in that part's space.</param>
    public static Target On(ulong owner, string? part = null, Position offset = default)
    {
        if (owner == 0)
        {
            throw new ArgumentOutOfRangeException(nameof(owner), "no owner has the id 0");
        }
        return new Target(offset, owner, part);
    }

    internal EmberlineTarget ToNative(CallMemory memory) =>
        new() { Position = position, Owner = owner, Part = memory.TextOrNull(part, nameof(part)) };

    internal static unsafe EmberlineTarget* ToNative(ReadOnlySpan<Target> targets, CallMemory memory)
    {
        EmberlineTarget* list = memory.Allocate<EmberlineTarget>(targets.Length);
        for (int index = 0; index < targets.Length; index++)
        {
            list[index] = targets[index].ToNative(memory);
        }
        return list;
    }
}
