namespace Emberline.Native;

/// <summary>Copies the lists that C lends, for the few items that a game is likely to keep.</summary>
internal static unsafe class LentList
{
    public delegate TCopy Copier<TLent, TCopy>(TLent* item)
        where TLent : unmanaged;

    /// <summary>An empty list, as most are, allocates nothing.</summary>
    public static TCopy[] Copy<TLent, TCopy>(TLent* items, uint count, Copier<TLent, TCopy> copy)
        where TLent : unmanaged
    {
        TCopy[] copies = count == 0 ? Array.Empty<TCopy>() : new TCopy[count];
        for (int index = 0; index < copies.Length; index++)
        {
            copies[index] = copy(items + index);
        }
        return copies;
    }
}
