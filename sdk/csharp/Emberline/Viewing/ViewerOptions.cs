using Emberline.Native;

namespace Emberline.Viewing;

/// <summary>What a viewer sees of a stage, and what it keeps.</summary>
public sealed class ViewerOptions
{
    /// <summary>The layers that the viewer sees beside layer 0, with bit N for layer N.</summary>
    public ulong Layers { get; set; }

    /// <summary>What multiplies each effect's range. The default is 1.</summary>
    public float? RangeScale { get; set; }

    /// <summary>Whether frames have the files of sounds, and commands to play them.</summary>
    public bool HasSpeakers { get; set; }

    /// <summary>
    /// A folder that keeps up to 512 MiB of textures, models and variants between runs, or null for none.
    /// </summary>
    public string? CacheFolder { get; set; }

    internal EmberlineViewerOptions ToNative(CallMemory memory) => new()
    {
        Layers = Layers,
        RangeScale = ZeroDefault.For(RangeScale, nameof(RangeScale)),
        HasSpeakers = HasSpeakers,
        CacheFolder = memory.TextOrNull(CacheFolder, nameof(CacheFolder)),
    };
}
