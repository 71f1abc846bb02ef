using System.Numerics;
using Emberline.Native;

namespace Emberline;

/// <summary>What a spawn may have beyond its effect, its position and its id.</summary>
public sealed class SpawnOptions
{
    /// <summary>The instance's rotation.</summary>
    public Quaternion? Rotation { get; set; }

    /// <summary>The velocity that the instance keeps until it is next moved.</summary>
    public Vector3 Velocity { get; set; }

    /// <summary>The instance's scale for its whole life, from 1/64 to 64.</summary>
    public float? Scale { get; set; }

    /// <summary>The instance's layer, from 1 to 63; 0 stands for its owner's, or for layer 0.</summary>
    public uint Layer { get; set; }

    /// <summary>The instance's priority, of which the lowest is shed first; 0 stands for its owner's.</summary>
    public int Priority { get; set; }

    /// <summary>The id of an instance that the new one follows, or 0 for none.</summary>
    public ulong Owner { get; set; }

    /// <summary>The part of its owner that the instance follows, or null for the owner's root.</summary>
    public string? Part { get; set; }

    /// <summary>The red, green, blue and alpha that recolour the instance, from 0 to 1.</summary>
    public Vector4? Tint { get; set; }

    /// <summary>What the effect's texts say, in up to 256 characters.</summary>
    public string? Text { get; set; }

    /// <summary>The seed of the instance's random numbers. With none it plays its effect's next variant.</summary>
    public ulong? Seed { get; set; }

    /// <summary>The key that a viewer's host has played this effect under, or 0 for none.</summary>
    public ulong Key { get; set; }

    /// <summary>The first values of the effect's parameters.</summary>
    public Dictionary<string, float> Parameters { get; } = [];

    /// <summary>The first red, green and blue of each of the effect's colour parameters.</summary>
    public Dictionary<string, Vector3> ColorParameters { get; } = [];

    /// <summary>What the instance's beams link, in order.</summary>
    public ReadOnlyMemory<Target> Targets { get; set; }

    internal void AddTo(ref EmberlineSpawn spawn, CallMemory memory)
    {
        spawn.Pose.Rotation = Rotation;
        spawn.Pose.Velocity = Velocity;
        spawn.Scale = ZeroDefault.For(Scale, nameof(Scale));
        spawn.Layer = Layer;
        spawn.Priority = Priority;
        spawn.Owner = Owner;
        spawn.Part = memory.TextOrNull(Part, nameof(Part));
    }

    internal unsafe EmberlineSpawnOptions ToNative(CallMemory memory)
    {
        int parameterCount = Parameters.Count + ColorParameters.Count;
        EmberlineParameter* parameters = memory.Allocate<EmberlineParameter>(parameterCount);
        // The span's bounds hold even if another thread adds a parameter meanwhile.
        var list = new Span<EmberlineParameter>(parameters, parameterCount);
        int filled = 0;
        foreach ((string name, float value) in Parameters)
        {
            list[filled++] = new() { Name = memory.Text(name, nameof(Parameters)), Value = value };
        }
        foreach ((string name, Vector3 color) in ColorParameters)
        {
            list[filled++] = new() { Name = memory.Text(name, nameof(ColorParameters)), IsColor = true, Color = color };
        }
        ReadOnlySpan<Target> targets = Targets.Span;
        return new EmberlineSpawnOptions
        {
            Tint = Tint,
            HasTint = Tint.HasValue,
            Text = memory.TextOrNull(Text, nameof(Text)),
            Seed = Seed ?? 0,
            HasSeed = Seed.HasValue,
            Key = Key,
            Parameters = parameters,
            ParameterCount = (uint)filled,
            Targets = Target.ToNative(targets, memory),
            TargetCount = (uint)targets.Length,
        };
    }
}
