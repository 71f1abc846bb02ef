using System.Diagnostics.CodeAnalysis;
using System.Numerics;
using Emberline.Native;
using static Emberline.Native.ViewerCalls;

namespace Emberline.Viewing;

/// <summary>
/// An engine's view of one stage, as geometry for its own renderer. It connects and reconnects by itself.
/// </summary>
/// <remarks>Any thread may call it, and calls take turns. Only <see cref="Dispose"/> waits for the network.</remarks>
public sealed unsafe class Viewer : IDisposable
{
    private readonly ViewerHandle handle;

    /// <summary>C lets only one thread at a time use a viewer.</summary>
    private readonly object turn = new();

    /// <summary>This counts up whenever the memory that a frame points to is taken back.</summary>
    private ulong lease;

    /// <summary>Returns at once, and connects in the background.</summary>
    /// <exception cref="ArgumentException">The URL or an option is malformed.</exception>
    public Viewer(string url, ViewerOptions? options = null)
    {
        using var memory = new CallMemory();
        EmberlineViewerOptions native = options?.ToNative(memory) ?? default;
        Check(emberline_viewer_connect(memory.Text(url, nameof(url)), native, out handle));
    }

    private ViewerHandle Handle => handle.IsClosed ? throw new ObjectDisposedException(nameof(Viewer)) : handle;

    /// <summary>
    /// Moves time on, and gives all that there is to draw and to hear. Call it once for each picture.
    /// </summary>
    /// <exception cref="EmberlineException">
    /// No new connection would mend the failure, as with a refused token.
    /// </exception>
    public Frame NextFrame(Shot shot)
    {
        if (shot is null)
        {
            throw new ArgumentNullException(nameof(shot));
        }
        lock (turn)
        {
            lease++;
            Check(emberline_viewer_frame(Handle, shot.ToNative(), out EmberlineViewerFrame lent));
            return new Frame(this, lease, lent);
        }
    }

    /// <summary>Says that the engine has lost all the viewer's textures and programs. They come again.</summary>
    public void ForgetResources()
    {
        lock (turn)
        {
            lease++;
            Check(emberline_viewer_forget_resources(Handle));
        }
    }

    /// <summary>Replaces <see cref="ViewerOptions.Layers"/> and <see cref="ViewerOptions.RangeScale"/>.</summary>
    public void SetView(ulong layers, float? rangeScale = null)
    {
        lock (turn)
        {
            Check(emberline_viewer_set_view(Handle, layers, ZeroDefault.For(rangeScale, nameof(rangeScale))));
        }
    }

    /// <summary>Puts all that follows a hosted owner at the engine's own pose for it.</summary>
    public void SetOwnerPose(ulong owner, Position position, Quaternion? rotation = null)
    {
        var pose = new EmberlineViewerPose { Position = position, Rotation = rotation };
        lock (turn)
        {
            Check(emberline_viewer_set_owner_pose(Handle, owner, &pose));
        }
    }

    /// <summary>Returns an owner to the pose that the stream gives it.</summary>
    public void ResetOwnerPose(ulong owner)
    {
        lock (turn)
        {
            Check(emberline_viewer_set_owner_pose(Handle, owner, null));
        }
    }

    /// <summary>
    /// Plays a preloaded effect from the next frame on. If it cannot, the game server's spawn shows as usual.
    /// </summary>
    /// <param name="effect">The name of an effect that the game server has preloaded.</param>
    /// <param name="key">The key that the game server will repeat in its spawn, so that the two are one play.</param>
    /// <param name="position">Where the effect plays.</param>
    /// <param name="failure">Why it was not played, such as that its variants have not come yet.</param>
    /// <param name="rotation">The effect's rotation.</param>
    /// <param name="scale">A scale that the effect was preloaded at. The default is 1.</param>
    /// <param name="tint">The tint and the opacity that the game server will give its spawn.</param>
    public bool TryPlay(
        string effect,
        ulong key,
        Position position,
        [NotNullWhen(false)] out string? failure,
        Quaternion? rotation = null,
        float? scale = null,
        Vector4? tint = null)
    {
        using var memory = new CallMemory();
        var play = new EmberlineViewerPlay
        {
            Effect = memory.Text(effect, nameof(effect)),
            Key = key,
            Pose = new() { Position = position, Rotation = rotation },
            Scale = ZeroDefault.For(scale, nameof(scale)),
            Tint = tint,
        };
        lock (turn)
        {
            bool isPlayed = IsPlayed(emberline_viewer_play(Handle, play));
            failure = isPlayed ? null : LastError();
            return failure is null;
        }
    }

    /// <summary>
    /// Moves what <see cref="TryPlay"/> has started. Returns false if no play has the key any longer.
    /// </summary>
    public bool TryMovePlay(ulong key, Position position, Quaternion? rotation = null)
    {
        var pose = new EmberlineViewerPose { Position = position, Rotation = rotation };
        lock (turn)
        {
            return IsPlayed(emberline_viewer_move_play(Handle, key, pose));
        }
    }

    /// <summary>Says goodbye to the daemon, and waits for the viewer's threads to end.</summary>
    public void Dispose()
    {
        lock (turn)
        {
            lease++;
            handle.Dispose();
        }
    }

    internal void CheckLease(ulong framesLease)
    {
        if (framesLease != Volatile.Read(ref lease))
        {
            throw new InvalidOperationException("the frame is over: its viewer has gone on, or has been disposed");
        }
    }

    private static bool IsPlayed(EmberlineViewerResult result)
    {
        if (result == EmberlineViewerResult.NotPlayed)
        {
            return false;
        }
        Check(result);
        return true;
    }
}
