using System.Runtime.InteropServices;
using Emberline.Native;

namespace Emberline.Viewing;

/// <summary>The blend that an effect names, for an engine with shaders of its own.</summary>
[CName("EmberlineViewerBlend")]
public enum Blend
{
    /// <summary>It adds light.</summary>
    Add = 0,

    /// <summary>It covers in proportion to alpha.</summary>
    Alpha = 1,

    /// <summary>It covers wholly.</summary>
    Opaque = 2,

    /// <summary>It covers wholly where alpha is at least 224/255, and nowhere else.</summary>
    AlphaKey = 3,

    /// <summary>It tints what is behind.</summary>
    Multiply = 4,

    /// <summary>It darkens or brightens about mid-grey.</summary>
    Mod2x = 5,

    /// <summary>It darkens by a share.</summary>
    Subtract = 6,

    /// <summary>It darkens by an amount.</summary>
    Minus = 7,

    /// <summary>It bends what is behind.</summary>
    Distort = 8,
}

/// <summary>How colour or alpha is blended. Each field has the value of an OpenGL constant.</summary>
[CName("EmberlineViewerBlending")]
[StructLayout(LayoutKind.Sequential)]
public readonly struct Blending
{
    /// <summary>What multiplies the fragment, such as <c>GL_SRC_ALPHA</c>.</summary>
    public uint Source { get; }

    /// <summary>What multiplies that which is in the target.</summary>
    public uint Destination { get; }

    /// <summary><c>GL_FUNC_ADD</c> or <c>GL_FUNC_REVERSE_SUBTRACT</c>.</summary>
    public uint Operation { get; }
}
