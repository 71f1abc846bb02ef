using System.Numerics;
using System.Runtime.InteropServices;
using Emberline.Native;

namespace Emberline.Viewing;

/// <summary>A kind of vertex. Each has a list of its own.</summary>
[CName("EmberlineViewerLayout")]
public enum VertexLayout
{
    /// <summary>A <see cref="PlainVertex"/>.</summary>
    Plain = 0,

    /// <summary>A <see cref="DetailedVertex"/>.</summary>
    Detailed = 1,
}

/// <summary>
/// A vertex of a sprite, a text or a distortion. Its first three fields are the attributes at locations 0 to 2.
/// </summary>
[CName("EmberlineViewerPlainVertex")]
[StructLayout(LayoutKind.Sequential, Pack = 4)]
public readonly struct PlainVertex
{
    /// <summary>The position from the camera, in the world's axes.</summary>
    public Vector3 Position { get; }

    /// <summary>The texture coordinates.</summary>
    public Vector2 Uv { get; }

    /// <summary>The gamma-encoded colour, and alpha.</summary>
    public Vector4 Color { get; }

    private readonly uint padding;
}

/// <summary>
/// A vertex of a mesh particle, or of what has a material. Its fields are the attributes at locations 0 to 9.
/// </summary>
[CName("EmberlineViewerDetailedVertex")]
[StructLayout(LayoutKind.Sequential, Pack = 4)]
public readonly struct DetailedVertex
{
    /// <summary>The position from the camera, in the world's axes.</summary>
    public Vector3 Position { get; }

    /// <summary>The texture coordinates. With a material they are within <see cref="Cell"/>.</summary>
    public Vector2 Uv { get; }

    /// <summary>The gamma-encoded colour, and alpha.</summary>
    public Vector4 Color { get; }

    /// <summary>The normal, and what multiplies alpha.</summary>
    public Vector4 NormalOpacity { get; }

    /// <summary>How much a mesh is scaled along each of its own axes.</summary>
    public Vector3 Scale { get; }

    /// <summary>
    /// The particle's age, life fraction and random number, and the share of its cell's time that has passed.
    /// </summary>
    public Vector4 AgeLifeRandomBlend { get; }

    /// <summary>The first four of the particle's own numbers.</summary>
    public Vector4 Data1 { get; }

    /// <summary>The last four of the particle's own numbers.</summary>
    public Vector4 Data2 { get; }

    /// <summary>The left, top, width and height of the part of the texture that the particle shows.</summary>
    public Vector4 Cell { get; }

    /// <summary>The same for the cell that it shows next.</summary>
    public Vector4 NextCell { get; }
}
