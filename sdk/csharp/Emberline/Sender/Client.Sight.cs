using Emberline.Native;
using static Emberline.Native.SenderCalls;

namespace Emberline;

// The events that ask what can be seen along a line.
public sealed partial class Client
{
    /// <summary>
    /// Asks how much light gets along a line. A <see cref="SightAnswer"/> repeats the number that this returns.
    /// </summary>
    /// <param name="from">Where the eye is.</param>
    /// <param name="to">What it looks at.</param>
    /// <param name="id">A number of the game's own, which the answer repeats too.</param>
    /// <param name="layers">
    /// The layers whose particles count, with bit N for layer N; 0 stands for layer 0 alone.
    /// </param>
    public ulong Sight(Target from, Target to, ulong id = 0, ulong layers = 0)
    {
        using var memory = new CallMemory();
        var sight = new EmberlineSight
        {
            Id = id,
            From = from.ToNative(memory),
            To = to.ToNative(memory),
            Layers = layers,
        };
        Check(emberline_sight(Handle, sight, out ulong number));
        return number;
    }

    /// <summary>
    /// Watches a line. A <see cref="SightlineChange"/> says how it stands at first, and when that changes.
    /// </summary>
    /// <param name="id">The line's id, which replaces any line that had it. Sightlines have ids of their own.</param>
    /// <param name="from">Where the eye is.</param>
    /// <param name="to">What it looks at.</param>
    /// <param name="layers">
    /// The layers whose particles count, with bit N for layer N; 0 stands for layer 0 alone.
    /// </param>
    /// <param name="threshold">The transmittance below which the line is blocked. The default is 0.5.</param>
    /// <param name="margin">How far above that a blocked line must come to be clear again. The default is 0.05.</param>
    public ulong Sightline(
        ulong id, Target from, Target to, ulong layers = 0, float? threshold = null, float? margin = null)
    {
        using var memory = new CallMemory();
        var line = new EmberlineSightline
        {
            Id = id,
            From = from.ToNative(memory),
            To = to.ToNative(memory),
            Layers = layers,
            Threshold = ZeroDefault.For(threshold, nameof(threshold)),
            Margin = margin ?? 0,
            HasMargin = margin.HasValue,
        };
        Check(emberline_sightline(Handle, line, out ulong number));
        return number;
    }

    /// <summary>Ends the watch on a sightline.</summary>
    public ulong RemoveSightline(ulong id)
    {
        Check(emberline_remove_sightline(Handle, id, out ulong number));
        return number;
    }
}
