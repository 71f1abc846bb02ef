using System.Runtime.InteropServices;

namespace Emberline.Native;

/// <summary>Owns an <c>EmberlineClient</c>, which is freed only once no thread's call is using it.</summary>
internal sealed class ClientHandle() : SafeHandle(IntPtr.Zero, ownsHandle: true)
{
    public override bool IsInvalid => handle == IntPtr.Zero;

    protected override bool ReleaseHandle()
    {
        SenderCalls.emberline_close(handle);
        return true;
    }
}
