namespace Emberline.Native;

/// <summary>Fills the fields in which C takes 0 for the default.</summary>
internal static class ZeroDefault
{
    /// <summary>
    /// Returns 0 for a value that was left out. A 0 that was given would turn into the default, so it throws.
    /// </summary>
    public static float For(float? value, string name) =>
        value == 0 ? throw new ArgumentOutOfRangeException(name, "it must be above 0, or be left out") : value ?? 0;
}
