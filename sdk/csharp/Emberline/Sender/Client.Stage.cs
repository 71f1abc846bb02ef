using System.Numerics;
using Emberline.Native;
using static Emberline.Native.SenderCalls;

namespace Emberline;

// The events that are about the whole stage.
public sealed unsafe partial class Client
{
    /// <summary>Plays a sound once, for the views that are within its range.</summary>
    /// <param name="name">An Ogg or WAV file of the daemon's library.</param>
    /// <param name="at">Where it sounds.</param>
    /// <param name="volume">What multiplies its samples. The default is 1.</param>
    /// <param name="priority">A viewer with too many sounds at once keeps those of the highest priority.</param>
    /// <param name="layer">The layer whose views hear it; 0 stands for its owner's, or for layer 0.</param>
    /// <param name="range">How far off it can be heard. The default is 100 m.</param>
    public ulong Sound(
        string name, Target at = default, float? volume = null, float priority = 0, uint layer = 0, float? range = null)
    {
        using var memory = new CallMemory();
        var sound = new EmberlineSound
        {
            Name = memory.Text(name, nameof(name)),
            At = at.ToNative(memory),
            Volume = volume ?? 0,
            HasVolume = volume.HasValue,
            Priority = priority,
            Layer = layer,
            Range = ZeroDefault.For(range, nameof(range)),
        };
        Check(emberline_sound(Handle, sound, out ulong number));
        return number;
    }

    /// <summary>Sets the stage's wind, in metres a second.</summary>
    public ulong Wind(Vector3 velocity)
    {
        Check(emberline_wind(Handle, velocity.X, velocity.Y, velocity.Z, out ulong number));
        return number;
    }

    /// <summary>Replaces the stage's light with two colours, and the direction that points towards the light.</summary>
    public ulong Light(Vector3 ambient, Vector3 diffuse, Vector3 direction)
    {
        var light = new EmberlineLight { Ambient = ambient, Diffuse = diffuse, Direction = direction };
        Check(emberline_light(Handle, &light, out ulong number));
        return number;
    }

    /// <summary>Returns the stage's light to that of the time of day.</summary>
    public ulong ResetLight()
    {
        Check(emberline_light(Handle, null, out ulong number));
        return number;
    }

    /// <summary>Sets fog that is linear over depth.</summary>
    /// <param name="end">The depth at which it hides everything; 0 is clear air.</param>
    /// <param name="start">The depth at which it begins.</param>
    /// <param name="color">Its red, green and blue from 0 to 1. The default is the horizon's.</param>
    public ulong Fog(float end, float start = 0, Vector3? color = null)
    {
        var fog = new EmberlineFog { Start = start, End = end, Color = color ?? default, HasColor = color.HasValue };
        Check(emberline_fog(Handle, fog, out ulong number));
        return number;
    }

    /// <summary>Sets how hard it rains and snows, each from 0 to 1. Nothing falls up to 0.25.</summary>
    public ulong Weather(float rain = 0, float snow = 0)
    {
        Check(emberline_weather(Handle, rain, snow, out ulong number));
        return number;
    }

    /// <summary>Sets the time of day, with 0.5 noon, and how long a day takes from now on; 0 stops the clock.</summary>
    public ulong TimeOfDay(double fraction, double daySeconds = 0)
    {
        Check(emberline_time_of_day(Handle, fraction, daySeconds, out ulong number));
        return number;
    }

    /// <summary>Has viewers fetch some effects. It replaces the earlier list of the same layer and scale.</summary>
    /// <param name="effects">The names of up to 1,024 effects of the daemon's library.</param>
    /// <param name="scale">The scale that they will be spawned at. The default is 1.</param>
    /// <param name="layer">The layer whose views fetch them. Every view sees layer 0.</param>
    public ulong Preload(ReadOnlySpan<string> effects, float? scale = null, uint layer = 0)
    {
        using var memory = new CallMemory();
        var preload = new EmberlinePreload
        {
            Effects = memory.Allocate<IntPtr>(effects.Length),
            EffectCount = (uint)effects.Length,
            Scale = ZeroDefault.For(scale, nameof(scale)),
            Layer = layer,
        };
        for (int index = 0; index < effects.Length; index++)
        {
            preload.Effects[index] = memory.Text(effects[index], nameof(effects));
        }
        Check(emberline_preload(Handle, preload, out ulong number));
        return number;
    }

    /// <summary>Names this moment in the stage's recording, with 1 to 128 bytes.</summary>
    public ulong Marker(string label)
    {
        using var memory = new CallMemory();
        Check(emberline_marker(Handle, memory.Text(label, nameof(label)), out ulong number));
        return number;
    }

    /// <summary>Stops every instance and sightline of this sender's name.</summary>
    /// <param name="features">Whether its terrains, waters, colliders, interiors and preloads go too.</param>
    public ulong Clear(bool features = false)
    {
        Check(emberline_clear(Handle, features, out ulong number));
        return number;
    }
}
