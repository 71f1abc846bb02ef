using System.Numerics;
using Emberline.Native;

namespace Emberline;

/// <summary>Where a model is, and how it looks.</summary>
public sealed class ModelOptions
{
    /// <summary>Where the instance moves to. A new one without a position is at the origin.</summary>
    public Position? Position { get; set; }

    /// <summary>The instance's rotation, or null to keep that.</summary>
    public Quaternion? Rotation { get; set; }

    /// <summary>What multiplies the model's size, and not that of effects on it.</summary>
    public float? Scale { get; set; }

    /// <summary>A new instance's layer, from 0 to 63.</summary>
    public uint Layer { get; set; }

    /// <summary>Whether particles bounce off the model.</summary>
    public bool Solid { get; set; }

    /// <summary>The red, green, blue and alpha that recolour the instance, or null to keep its tint.</summary>
    public Vector4? Tint { get; set; }

    internal EmberlineModel ToNative() => new()
    {
        Position = Position ?? default,
        HasPosition = Position.HasValue,
        Rotation = Rotation,
        Scale = ZeroDefault.For(Scale, nameof(Scale)),
        Layer = Layer,
        Solid = Solid,
        Tint = Tint,
        HasTint = Tint.HasValue,
    };
}
