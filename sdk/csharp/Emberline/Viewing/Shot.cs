using System.Numerics;
using Emberline.Native;

namespace Emberline.Viewing;

/// <summary>What an engine's colour target holds.</summary>
[CName("EmberlineViewerOutput")]
public enum ColorOutput
{
    /// <summary>It holds gamma-encoded colour, and blends that. Effects are authored for this.</summary>
    Gamma = 0,

    /// <summary>It blends linear light, as an sRGB or a float format does.</summary>
    Linear = 1,

    /// <summary>It holds linear light that may pass white, as that of a material which glows then does.</summary>
    Hdr = 2,
}

/// <summary>
/// The camera of one frame, and how the engine draws it. Keep one, and change it from frame to frame.
/// </summary>
public sealed class Shot
{
    /// <summary>Where the camera is.</summary>
    public Position Position { get; set; }

    /// <summary>The rotation of the camera, which looks along its own -Z.</summary>
    public Quaternion Rotation { get; set; } = Quaternion.Identity;

    /// <summary>The whole vertical angle of view, in radians.</summary>
    public float FovY { get; set; } = MathF.PI / 4;

    /// <summary>The picture's width over its height.</summary>
    public float Aspect { get; set; } = 16f / 9;

    /// <summary>The distance of the near plane.</summary>
    public float Near { get; set; } = 0.1f;

    /// <summary>The distance of the far plane.</summary>
    public float Far { get; set; } = float.PositiveInfinity;

    /// <summary>
    /// Whether the near plane has depth 1 and the far one 0. Clip space's depth must then run from 0 to 1.
    /// </summary>
    public bool IsDepthReversed { get; set; }

    /// <summary>
    /// The engine's own <c>view * projection</c>, with no translation. Null stands for OpenGL's usual one.
    /// </summary>
    public Matrix4x4? ViewProjection { get; set; }

    /// <summary>What the colour target holds.</summary>
    public ColorOutput Output { get; set; }

    /// <summary>
    /// Whether the engine copies its depth when a batch asks. Without that, soft particles have hard edges.
    /// </summary>
    public bool HasDepthCopy { get; set; }

    /// <summary>
    /// Whether the engine copies its picture when a batch asks. Without that, distortion is left out.
    /// </summary>
    public bool HasColorCopy { get; set; }

    /// <summary>
    /// Whether each effect's draws stay batches of their own, for an engine that sorts them among its own.
    /// </summary>
    public bool KeepsDrawsApart { get; set; }

    /// <summary>
    /// The moment to draw, on the game server's clock. Null stands for the latest that plays smoothly.
    /// </summary>
    public double? GameTime { get; set; }

    internal EmberlineViewerShot ToNative() => new()
    {
        Camera = new() { Position = Position, Rotation = (Quaternion?)Rotation },
        FovY = FovY,
        Aspect = Aspect,
        NearMetres = Near,
        FarMetres = Far,
        IsDepthReversed = IsDepthReversed,
        ViewProjection = new Float16(ViewProjection ?? default),
        Output = Output,
        HasDepthCopy = HasDepthCopy,
        HasColorCopy = HasColorCopy,
        KeepsDrawsApart = KeepsDrawsApart,
        HasGameTime = GameTime.HasValue,
        GameTime = GameTime ?? 0,
    };
}
