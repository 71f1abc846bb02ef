using System.Numerics;
using System.Runtime.InteropServices;

namespace Emberline.Native;

/// <summary>C's <c>bool</c>. A field of .NET's own would be marshalled as four bytes.</summary>
[StructLayout(LayoutKind.Sequential)]
internal readonly struct Flag(byte value)
{
    private readonly byte value = value;

    public static implicit operator Flag(bool value) => new(value ? (byte)1 : (byte)0);

    public static implicit operator bool(Flag flag) => flag.value != 0;
}

/// <summary>
/// C's <c>float[4]</c>. A runtime is free to align its own four-float types for SIMD, which C does not.
/// </summary>
[StructLayout(LayoutKind.Sequential)]
internal readonly struct Float4(float x, float y, float z, float w)
{
    private readonly float x = x, y = y, z = z, w = w;

    public static implicit operator Float4(Vector4? value) => value is { } v ? new(v.X, v.Y, v.Z, v.W) : default;

    public static implicit operator Float4(Quaternion? value) => value is { } q ? new(q.X, q.Y, q.Z, q.W) : default;
}

/// <summary>C's <c>float[16]</c>. .NET multiplies row vectors, so its rows are C's columns.</summary>
[StructLayout(LayoutKind.Sequential)]
internal readonly struct Float16(Matrix4x4 m)
{
    private readonly Float4 first = new(m.M11, m.M12, m.M13, m.M14);
    private readonly Float4 second = new(m.M21, m.M22, m.M23, m.M24);
    private readonly Float4 third = new(m.M31, m.M32, m.M33, m.M34);
    private readonly Float4 fourth = new(m.M41, m.M42, m.M43, m.M44);
}
