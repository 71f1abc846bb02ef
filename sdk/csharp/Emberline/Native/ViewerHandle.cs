using System.Runtime.InteropServices;

namespace Emberline.Native;

/// <summary>Owns an <c>EmberlineViewer</c>, which is freed only once no thread's call is using it.</summary>
internal sealed class ViewerHandle() : SafeHandle(IntPtr.Zero, ownsHandle: true)
{
    public override bool IsInvalid => handle == IntPtr.Zero;

    protected override bool ReleaseHandle()
    {
        ViewerCalls.emberline_viewer_close(handle);
        return true;
    }
}
