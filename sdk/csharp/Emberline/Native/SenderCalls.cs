using System.Runtime.InteropServices;

namespace Emberline.Native;

/// <summary>The functions of emberline.h, which documents them.</summary>
internal static unsafe class SenderCalls
{
    /// <summary>This is not "emberline", which on Windows would name this assembly's own file.</summary>
    private const string Library = "emberline_c";

    private const CallingConvention Cdecl = CallingConvention.Cdecl;

    /// <summary>
    /// Throws if a call has failed. The cause is kept for each thread, so this must follow it at once.
    /// </summary>
    public static void Check(ErrorCode code)
    {
        if (code != ErrorCode.Ok)
        {
            throw EmberlineException.For(code, CallMemory.Read(emberline_last_error()));
        }
    }

    [DllImport(Library, CallingConvention = Cdecl)]
    public static extern IntPtr emberline_last_error();

    [DllImport(Library, CallingConvention = Cdecl)]
    public static extern ErrorCode emberline_start(
        IntPtr url, IntPtr name, uint lingerSeconds, out ClientHandle client);

    [DllImport(Library, CallingConvention = Cdecl)]
    public static extern void emberline_close(IntPtr client);

    [DllImport(Library, CallingConvention = Cdecl)]
    public static extern ErrorCode emberline_send_json(ClientHandle client, IntPtr json, out ulong number);

    [DllImport(Library, CallingConvention = Cdecl)]
    public static extern ErrorCode emberline_set_game_time(ClientHandle client, double seconds);

    [DllImport(Library, CallingConvention = Cdecl)]
    public static extern ErrorCode emberline_set_token(ClientHandle client, IntPtr token);

    [DllImport(Library, CallingConvention = Cdecl)]
    public static extern ErrorCode emberline_flush(ClientHandle client, uint timeoutMilliseconds);

    [DllImport(Library, CallingConvention = Cdecl)]
    [return: MarshalAs(UnmanagedType.U1)]
    public static extern bool emberline_next_refusal(ClientHandle client, out EmberlineRefusal refusal);

    [DllImport(Library, CallingConvention = Cdecl)]
    [return: MarshalAs(UnmanagedType.U1)]
    public static extern bool emberline_next_feedback(ClientHandle client, out EmberlineFeedback feedback);

    [DllImport(Library, CallingConvention = Cdecl)]
    public static extern ulong emberline_feedback_lost(ClientHandle client);

    [DllImport(Library, CallingConvention = Cdecl)]
    public static extern ErrorCode emberline_status(ClientHandle client, out EmberlineStatus status);

    [DllImport(Library, CallingConvention = Cdecl)]
    public static extern ErrorCode emberline_spawn(ClientHandle client, in EmberlineSpawn spawn, out ulong number);

    [DllImport(Library, CallingConvention = Cdecl)]
    public static extern ErrorCode emberline_spawn_with_options(
        ClientHandle client, in EmberlineSpawn spawn, in EmberlineSpawnOptions options, out ulong number);

    [DllImport(Library, CallingConvention = Cdecl)]
    public static extern ErrorCode emberline_move(
        ClientHandle client,
        ulong id,
        in EmberlinePose pose,
        [MarshalAs(UnmanagedType.U1)] bool teleport,
        out ulong number);

    [DllImport(Library, CallingConvention = Cdecl)]
    public static extern ErrorCode emberline_set_parameter(
        ClientHandle client, ulong id, IntPtr name, float value, out ulong number);

    [DllImport(Library, CallingConvention = Cdecl)]
    public static extern ErrorCode emberline_stop(ClientHandle client, ulong id, out ulong number);

    [DllImport(Library, CallingConvention = Cdecl)]
    public static extern ErrorCode emberline_kill(ClientHandle client, ulong id, out ulong number);

    [DllImport(Library, CallingConvention = Cdecl)]
    public static extern ErrorCode emberline_set_color_parameter(
        ClientHandle client, ulong id, IntPtr name, float red, float green, float blue, out ulong number);

    [DllImport(Library, CallingConvention = Cdecl)]
    public static extern ErrorCode emberline_set_tint(
        ClientHandle client, ulong id, float red, float green, float blue, float alpha, out ulong number);

    [DllImport(Library, CallingConvention = Cdecl)]
    public static extern ErrorCode emberline_set_text(ClientHandle client, ulong id, IntPtr text, out ulong number);

    [DllImport(Library, CallingConvention = Cdecl)]
    public static extern ErrorCode emberline_owner(ClientHandle client, in EmberlineOwner owner, out ulong number);

    [DllImport(Library, CallingConvention = Cdecl)]
    public static extern ErrorCode emberline_attach(
        ClientHandle client, ulong id, in EmberlineAttachment attachment, out ulong number);

    [DllImport(Library, CallingConvention = Cdecl)]
    public static extern ErrorCode emberline_detach(ClientHandle client, ulong id, out ulong number);

    [DllImport(Library, CallingConvention = Cdecl)]
    public static extern ErrorCode emberline_play(ClientHandle client, ulong id, IntPtr script, out ulong number);

    [DllImport(Library, CallingConvention = Cdecl)]
    public static extern ErrorCode emberline_trigger(
        ClientHandle client, ulong id, IntPtr kind, float intensity, out ulong number);

    [DllImport(Library, CallingConvention = Cdecl)]
    public static extern ErrorCode emberline_aim(
        ClientHandle client, ulong id, EmberlineTarget* targets, uint targetCount, out ulong number);

    [DllImport(Library, CallingConvention = Cdecl)]
    public static extern ErrorCode emberline_model(ClientHandle client, in EmberlineModel model, out ulong number);

    [DllImport(Library, CallingConvention = Cdecl)]
    public static extern ErrorCode emberline_animate(
        ClientHandle client, ulong id, in EmberlineAnimation animation, out ulong number);

    [DllImport(Library, CallingConvention = Cdecl)]
    public static extern ErrorCode emberline_sound(ClientHandle client, in EmberlineSound sound, out ulong number);

    [DllImport(Library, CallingConvention = Cdecl)]
    public static extern ErrorCode emberline_sight(ClientHandle client, in EmberlineSight sight, out ulong number);

    [DllImport(Library, CallingConvention = Cdecl)]
    public static extern ErrorCode emberline_sightline(
        ClientHandle client, in EmberlineSightline sightline, out ulong number);

    [DllImport(Library, CallingConvention = Cdecl)]
    public static extern ErrorCode emberline_remove_sightline(ClientHandle client, ulong id, out ulong number);

    [DllImport(Library, CallingConvention = Cdecl)]
    public static extern ErrorCode emberline_wind(ClientHandle client, float x, float y, float z, out ulong number);

    [DllImport(Library, CallingConvention = Cdecl)]
    public static extern ErrorCode emberline_light(ClientHandle client, EmberlineLight* light, out ulong number);

    [DllImport(Library, CallingConvention = Cdecl)]
    public static extern ErrorCode emberline_fog(ClientHandle client, in EmberlineFog fog, out ulong number);

    [DllImport(Library, CallingConvention = Cdecl)]
    public static extern ErrorCode emberline_weather(ClientHandle client, float rain, float snow, out ulong number);

    [DllImport(Library, CallingConvention = Cdecl)]
    public static extern ErrorCode emberline_time_of_day(
        ClientHandle client, double fraction, double daySeconds, out ulong number);

    [DllImport(Library, CallingConvention = Cdecl)]
    public static extern ErrorCode emberline_preload(
        ClientHandle client, in EmberlinePreload preload, out ulong number);

    [DllImport(Library, CallingConvention = Cdecl)]
    public static extern ErrorCode emberline_marker(ClientHandle client, IntPtr label, out ulong number);

    [DllImport(Library, CallingConvention = Cdecl)]
    public static extern ErrorCode emberline_clear(
        ClientHandle client, [MarshalAs(UnmanagedType.U1)] bool features, out ulong number);
}
