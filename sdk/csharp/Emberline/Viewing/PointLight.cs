using System.Numerics;
using System.Runtime.InteropServices;
using Emberline.Native;

namespace Emberline.Viewing;

/// <summary>The light of an effect, for the engine to light its own scene with.</summary>
[CName("EmberlineViewerLight")]
[StructLayout(LayoutKind.Sequential)]
public readonly struct PointLight
{
    /// <summary>The light's position in the world.</summary>
    public Position Position { get; }

    /// <summary>The light's gamma-encoded colour, from 0 to 1.</summary>
    public Vector3 Color { get; }

    /// <summary>The linear light that it gives at 1 m. It falls with the square of the distance.</summary>
    public float Strength { get; }

    /// <summary>The distance at which it has faded to nothing.</summary>
    public float Range { get; }

    /// <summary>The game's id for the instance that it belongs to, or 0 for none.</summary>
    public ulong Owner { get; }
}
