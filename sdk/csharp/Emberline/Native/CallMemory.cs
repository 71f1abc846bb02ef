using System.Runtime.InteropServices;
using System.Text;

namespace Emberline.Native;

/// <summary>The native copies of one call's strings and lists, which are freed together once it has returned.</summary>
internal sealed unsafe class CallMemory : IDisposable
{
    /// <summary>
    /// The latest block. Each starts with the address of the one before, so the chain needs no managed list.
    /// </summary>
    private IntPtr latest;

    /// <summary>
    /// The bytes before a block's contents. They keep a double aligned, whatever the size of an address.
    /// </summary>
    private const int LinkBytes = 8;

    /// <summary>Copies a string as UTF-8, with a zero byte at its end.</summary>
    public IntPtr Text(string text, string name)
    {
        if (text is null)
        {
            throw new ArgumentNullException(name);
        }
        if (text.Contains('\0'))
        {
            throw new ArgumentException("the text has a zero character, at which C would end it", name);
        }
        int length = Encoding.UTF8.GetByteCount(text);
        byte* bytes = Allocate<byte>(length + 1);
        Encoding.UTF8.GetBytes(text, new Span<byte>(bytes, length));
        bytes[length] = 0;
        return (IntPtr)bytes;
    }

    public IntPtr TextOrNull(string? text, string name) => text is null ? IntPtr.Zero : Text(text, name);

    /// <summary>Makes room for a list, which the caller must fill.</summary>
    public T* Allocate<T>(int count)
        where T : unmanaged
    {
        if (count == 0)
        {
            return null;
        }
        IntPtr block = Marshal.AllocHGlobal(checked(LinkBytes + (count * sizeof(T))));
        Marshal.WriteIntPtr(block, latest);
        latest = block;
        return (T*)(block + LinkBytes);
    }

    /// <summary>Copies a string that C has lent. Null stands for the empty one.</summary>
    public static string Read(IntPtr text) => Marshal.PtrToStringUTF8(text) ?? "";

    public void Dispose()
    {
        while (latest != IntPtr.Zero)
        {
            IntPtr earlier = Marshal.ReadIntPtr(latest);
            Marshal.FreeHGlobal(latest);
            latest = earlier;
        }
    }
}
