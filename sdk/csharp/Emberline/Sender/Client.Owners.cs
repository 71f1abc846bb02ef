using System.Numerics;
using Emberline.Native;
using static Emberline.Native.SenderCalls;

namespace Emberline;

// The events about owners and their models. Every instance is an owner.
public sealed unsafe partial class Client
{
    /// <summary>
    /// Describes an instance as an owner. A new id makes one with no effect, which lasts until it is stopped.
    /// </summary>
    public ulong Owner(ulong id, OwnerOptions options)
    {
        if (options is null)
        {
            throw new ArgumentNullException(nameof(options));
        }
        using var memory = new CallMemory();
        Check(emberline_owner(Handle, options.ToNative(id, memory), out ulong number));
        return number;
    }

    /// <summary>Makes an instance follow an owner. A later move changes its offset.</summary>
    /// <param name="id">The id of the instance that follows.</param>
    /// <param name="owner">The id of the instance to follow.</param>
    /// <param name="part">The part to follow, or null for the owner's root.</param>
    /// <param name="offset">The instance's offset, in the part's space.</param>
    /// <param name="rotation">The instance's rotation, in the part's space.</param>
    public ulong Attach(
        ulong id, ulong owner, string? part = null, Vector3 offset = default, Quaternion? rotation = null)
    {
        using var memory = new CallMemory();
        var attachment = new EmberlineAttachment
        {
            Owner = owner,
            Part = memory.TextOrNull(part, nameof(part)),
            Position = offset,
            Rotation = rotation,
        };
        Check(emberline_attach(Handle, id, attachment, out ulong number));
        return number;
    }

    /// <summary>Takes an instance off its owner. It has no place until it is next moved.</summary>
    public ulong Detach(ulong id)
    {
        Check(emberline_detach(Handle, id, out ulong number));
        return number;
    }

    /// <summary>Queues a script on an owner: one of its own effect's, or <c>effect:script</c>.</summary>
    public ulong Play(ulong id, string script)
    {
        using var memory = new CallMemory();
        Check(emberline_play(Handle, id, memory.Text(script, nameof(script)), out ulong number));
        return number;
    }

    /// <summary>Queues the script that an owner's triggers give for this kind and intensity, if any.</summary>
    public ulong Trigger(ulong id, string kind, float intensity = 0)
    {
        using var memory = new CallMemory();
        Check(emberline_trigger(Handle, id, memory.Text(kind, nameof(kind)), intensity, out ulong number));
        return number;
    }

    /// <summary>Replaces what an instance's beams link, with up to 64 targets.</summary>
    public ulong Aim(ulong id, ReadOnlySpan<Target> targets)
    {
        using var memory = new CallMemory();
        Check(emberline_aim(Handle, id, Target.ToNative(targets, memory), (uint)targets.Length, out ulong number));
        return number;
    }

    /// <summary>Gives an instance a model, in place of any that it has. The model's nodes become its parts.</summary>
    /// <param name="id">The instance's id. A new id makes an instance.</param>
    /// <param name="name">The model's name in the daemon's library. An empty name takes the model away.</param>
    /// <param name="options">Where the model is, and how it looks.</param>
    public ulong Model(ulong id, string name, ModelOptions? options = null)
    {
        using var memory = new CallMemory();
        EmberlineModel model = options?.ToNative() ?? default;
        model.Id = id;
        model.Url = memory.Text(name, nameof(name));
        Check(emberline_model(Handle, model, out ulong number));
        return number;
    }

    /// <summary>Plays one of the clips of an instance's model.</summary>
    /// <param name="id">The instance's id.</param>
    /// <param name="clip">The clip's name. An empty name returns the model to rest.</param>
    /// <param name="speed">The clip's speed, from -64 to 64. The default is 1.</param>
    /// <param name="once">Whether the model holds the clip's last pose instead of looping.</param>
    /// <param name="from">The time in the clip to start from. The default is its start or, backwards, its end.</param>
    /// <param name="fade">The seconds over which the previous pose blends into the clip.</param>
    public ulong Animate(
        ulong id, string clip, float? speed = null, bool once = false, float? from = null, float fade = 0)
    {
        using var memory = new CallMemory();
        var animation = new EmberlineAnimation
        {
            Clip = memory.Text(clip, nameof(clip)),
            Speed = speed ?? 0,
            HasSpeed = speed.HasValue,
            Once = once,
            From = from ?? 0,
            HasFrom = from.HasValue,
            Fade = fade,
        };
        Check(emberline_animate(Handle, id, animation, out ulong number));
        return number;
    }
}
