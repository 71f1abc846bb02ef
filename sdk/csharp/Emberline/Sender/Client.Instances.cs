using System.Numerics;
using Emberline.Native;
using static Emberline.Native.SenderCalls;

namespace Emberline;

// The events that start, move, change and end instances.
public sealed partial class Client
{
    /// <summary>Starts an instance of an effect.</summary>
    /// <param name="effect">The effect's name in the daemon's library.</param>
    /// <param name="position">Where it starts, in the world or on its owner.</param>
    /// <param name="id">
    /// Names the instance for later events, and has it restored after a restart; 0 is anonymous.
    /// </param>
    /// <param name="options">All else that a spawn may have.</param>
    public ulong Spawn(string effect, Position position = default, ulong id = 0, SpawnOptions? options = null)
    {
        using var memory = new CallMemory();
        var spawn = new EmberlineSpawn { Effect = memory.Text(effect, nameof(effect)), Id = id };
        spawn.Pose.Position = position;
        ulong number;
        if (options is null)
        {
            Check(emberline_spawn(Handle, spawn, out number));
        }
        else
        {
            options.AddTo(ref spawn, memory);
            Check(emberline_spawn_with_options(Handle, spawn, options.ToNative(memory), out number));
        }
        return number;
    }

    /// <summary>Moves an instance. This allocates nothing.</summary>
    /// <param name="id">The instance's id.</param>
    /// <param name="position">Where it is now, in the world or on its owner.</param>
    /// <param name="rotation">Its rotation, or null to keep that.</param>
    /// <param name="velocity">The velocity that it keeps until it is next moved.</param>
    /// <param name="teleport">Whether the move is a jump, which leaves no trail.</param>
    public ulong Move(
        ulong id, Position position, Quaternion? rotation = null, Vector3 velocity = default, bool teleport = false)
    {
        var pose = new EmberlinePose { Position = position, Rotation = rotation, Velocity = velocity };
        Check(emberline_move(Handle, id, pose, teleport, out ulong number));
        return number;
    }

    /// <summary>
    /// Changes a parameter of a playing instance. Every effect has <c>opacity</c> and <c>density</c>.
    /// </summary>
    public ulong SetParameter(ulong id, string name, float value)
    {
        using var memory = new CallMemory();
        Check(emberline_set_parameter(Handle, id, memory.Text(name, nameof(name)), value, out ulong number));
        return number;
    }

    /// <summary>Changes a colour parameter of a playing instance, to a red, green and blue from 0 to 1.</summary>
    public ulong SetParameter(ulong id, string name, Vector3 color)
    {
        using var memory = new CallMemory();
        IntPtr text = memory.Text(name, nameof(name));
        Check(emberline_set_color_parameter(Handle, id, text, color.X, color.Y, color.Z, out ulong number));
        return number;
    }

    /// <summary>Recolours a playing instance, with a red, green, blue and alpha from 0 to 1.</summary>
    public ulong SetTint(ulong id, Vector4 tint)
    {
        Check(emberline_set_tint(Handle, id, tint.X, tint.Y, tint.Z, tint.W, out ulong number));
        return number;
    }

    /// <summary>Changes what a playing instance's texts say, in up to 256 characters.</summary>
    public ulong SetText(ulong id, string text)
    {
        using var memory = new CallMemory();
        Check(emberline_set_text(Handle, id, memory.Text(text, nameof(text)), out ulong number));
        return number;
    }

    /// <summary>Ends an instance's births. Its particles finish.</summary>
    public ulong Stop(ulong id)
    {
        Check(emberline_stop(Handle, id, out ulong number));
        return number;
    }

    /// <summary>Removes an instance and its particles at once.</summary>
    public ulong Kill(ulong id)
    {
        Check(emberline_kill(Handle, id, out ulong number));
        return number;
    }
}
