using System.Runtime.InteropServices;

namespace Emberline.Native;

/// <summary>The functions of emberline_viewer.h, which documents them.</summary>
internal static unsafe class ViewerCalls
{
    private const string Library = "emberline_viewer_c";

    private const CallingConvention Cdecl = CallingConvention.Cdecl;

    /// <summary>
    /// Throws if a call has failed. The cause is kept for each thread, so this must follow it at once.
    /// </summary>
    public static void Check(EmberlineViewerResult result)
    {
        if (result == EmberlineViewerResult.Ok)
        {
            return;
        }
        ErrorCode code = result switch
        {
            EmberlineViewerResult.Invalid => ErrorCode.Invalid,
            EmberlineViewerResult.Connection => ErrorCode.Connection,
            _ => ErrorCode.Internal,
        };
        throw EmberlineException.For(code, LastError());
    }

    public static string LastError() => CallMemory.Read(emberline_viewer_last_error());

    [DllImport(Library, CallingConvention = Cdecl)]
    public static extern IntPtr emberline_viewer_last_error();

    [DllImport(Library, CallingConvention = Cdecl)]
    public static extern EmberlineViewerResult emberline_viewer_connect(
        IntPtr url, in EmberlineViewerOptions options, out ViewerHandle viewer);

    [DllImport(Library, CallingConvention = Cdecl)]
    public static extern void emberline_viewer_close(IntPtr viewer);

    [DllImport(Library, CallingConvention = Cdecl)]
    public static extern EmberlineViewerResult emberline_viewer_frame(
        ViewerHandle viewer, in EmberlineViewerShot shot, out EmberlineViewerFrame frame);

    [DllImport(Library, CallingConvention = Cdecl)]
    public static extern EmberlineViewerResult emberline_viewer_forget_resources(ViewerHandle viewer);

    [DllImport(Library, CallingConvention = Cdecl)]
    public static extern EmberlineViewerResult emberline_viewer_set_view(
        ViewerHandle viewer, ulong layers, float rangeScale);

    [DllImport(Library, CallingConvention = Cdecl)]
    public static extern EmberlineViewerResult emberline_viewer_set_owner_pose(
        ViewerHandle viewer, ulong owner, EmberlineViewerPose* pose);

    [DllImport(Library, CallingConvention = Cdecl)]
    public static extern EmberlineViewerResult emberline_viewer_play(ViewerHandle viewer, in EmberlineViewerPlay play);

    [DllImport(Library, CallingConvention = Cdecl)]
    public static extern EmberlineViewerResult emberline_viewer_move_play(
        ViewerHandle viewer, ulong key, in EmberlineViewerPose pose);
}
