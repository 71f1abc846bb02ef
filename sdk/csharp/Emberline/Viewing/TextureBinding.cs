using System.Runtime.InteropServices;
using Emberline.Native;

namespace Emberline.Viewing;

/// <summary>What a texture shows beyond its edges. Each has the value of OpenGL's constant.</summary>
public enum Wrap
{
    /// <summary>It repeats.</summary>
    Repeat = 0x2901,

    /// <summary>Its edge's texels go on.</summary>
    Clamp = 0x812F,

    /// <summary>It repeats, mirrored each time.</summary>
    Mirror = 0x8370,
}

/// <summary>A texture, and how a batch reads it.</summary>
[CName("EmberlineViewerBinding")]
[StructLayout(LayoutKind.Sequential)]
public readonly struct TextureBinding
{
    private readonly uint texture;
    private readonly WrapPair wrap;
    private readonly Flag isNearest;
    private readonly Flag hasMipmaps;

    /// <summary>The id that the texture was added with.</summary>
    public uint Texture => texture;

    /// <summary>What it shows beyond its left and right edges.</summary>
    public Wrap WrapU => wrap.U;

    /// <summary>What it shows beyond its top and bottom edges.</summary>
    public Wrap WrapV => wrap.V;

    /// <summary>Whether the nearest texel is read, and not a blend of four.</summary>
    public bool IsNearest => isNearest;

    /// <summary>Whether the smaller levels are read. Two of them are then always blended.</summary>
    public bool HasMipmaps => hasMipmaps;

    [StructLayout(LayoutKind.Sequential)]
    private readonly struct WrapPair
    {
        public readonly Wrap U;
        public readonly Wrap V;
    }
}
