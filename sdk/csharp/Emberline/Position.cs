using System.Numerics;
using System.Runtime.InteropServices;

namespace Emberline;

/// <summary>A point in metres, right-handed with +Y up. It is in doubles, so that a large world stays exact.</summary>
[StructLayout(LayoutKind.Sequential)]
public readonly struct Position(double x, double y, double z) : IEquatable<Position>
{
    /// <summary>The metres along +X.</summary>
    public double X { get; } = x;

    /// <summary>The metres along +Y, which is up.</summary>
    public double Y { get; } = y;

    /// <summary>The metres along +Z.</summary>
    public double Z { get; } = z;

    /// <summary>Widens a vector.</summary>
    public static implicit operator Position(Vector3 vector) => new(vector.X, vector.Y, vector.Z);

    /// <summary>Says whether two points are the same.</summary>
    public static bool operator ==(Position left, Position right) => left.Equals(right);

    /// <summary>Says whether two points differ.</summary>
    public static bool operator !=(Position left, Position right) => !left.Equals(right);

    /// <inheritdoc/>
    public bool Equals(Position other) => X.Equals(other.X) && Y.Equals(other.Y) && Z.Equals(other.Z);

    /// <inheritdoc/>
    public override bool Equals(object? obj) => obj is Position other && Equals(other);

    /// <inheritdoc/>
    public override int GetHashCode() => HashCode.Combine(X, Y, Z);

    /// <inheritdoc/>
    public override string ToString() => FormattableString.Invariant($"({X}, {Y}, {Z})");
}
