using System.Globalization;

namespace Emberline.Native;

/// <summary>Turns an asset's hash into a string, which a game can key a dictionary by.</summary>
internal static unsafe class AssetName
{
    public const int Bytes = 32;

    /// <summary>Returns null for a hash of zeros, which stands for none.</summary>
    public static string? Of(byte* hash)
    {
        byte[] bytes = new ReadOnlySpan<byte>(hash, Bytes).ToArray();
        if (Array.TrueForAll(bytes, value => value == 0))
        {
            return null;
        }
        return string.Concat(bytes.Select(value => value.ToString("x2", CultureInfo.InvariantCulture)));
    }
}
