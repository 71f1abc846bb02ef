using Emberline.Native;

namespace Emberline.Viewing;

/// <summary>A sound that has come due, for the engine's own mixer.</summary>
public sealed class Cue
{
    internal unsafe Cue(EmberlineViewerCue* lent)
    {
        Name = CallMemory.Read(lent->Name);
        Asset = AssetName.Of(lent->Asset);
        Position = lent->Position;
        Volume = lent->Volume;
        Priority = lent->Priority;
        Range = lent->Range;
        Owner = lent->Owner;
    }

    /// <summary>The sound's name.</summary>
    public string Name { get; }

    /// <summary>The hash of its file in hexadecimal, or null if the library has none.</summary>
    public string? Asset { get; }

    /// <summary>Where it sounds, in the world.</summary>
    public Position Position { get; }

    /// <summary>What multiplies its samples.</summary>
    public float Volume { get; }

    /// <summary>Of too many sounds, those with the highest priority are to be kept.</summary>
    public float Priority { get; }

    /// <summary>The distance at which it has faded to nothing, which may be infinite.</summary>
    public float Range { get; }

    /// <summary>The game's id for the instance that makes it, or 0 for none.</summary>
    public ulong Owner { get; }
}

/// <summary>What the speakers are to do.</summary>
[CName("EmberlineViewerSoundKind")]
public enum SoundCommandKind
{
    /// <summary>Decode and keep <c>File</c> under the name <c>Asset</c>.</summary>
    Load = 0,

    /// <summary>Forget the file <c>Asset</c>. What is playing it goes on.</summary>
    Unload = 1,

    /// <summary>Play the file <c>Asset</c> from its start, as <c>Voice</c>, with <c>Gain</c> and <c>Pan</c>.</summary>
    Start = 2,

    /// <summary>Give <c>Voice</c> another <c>Gain</c> and <c>Pan</c>.</summary>
    Adjust = 3,

    /// <summary>End <c>Voice</c>, whether or not its sound is over.</summary>
    Stop = 4,
}

/// <summary>One command for the speakers. What its kind does not name is zero, null or empty.</summary>
public sealed class SoundCommand
{
    internal unsafe SoundCommand(EmberlineViewerSound* lent)
    {
        Kind = lent->Kind;
        Voice = lent->Voice;
        Asset = AssetName.Of(lent->Asset);
        File = new ReadOnlySpan<byte>(lent->File, (int)lent->FileBytes).ToArray();
        Gain = lent->Gain;
        Pan = lent->Pan;
    }

    /// <summary>What the speakers are to do.</summary>
    public SoundCommandKind Kind { get; }

    /// <summary>The number of one playing of a file.</summary>
    public uint Voice { get; }

    /// <summary>The hash of the file, in hexadecimal.</summary>
    public string? Asset { get; }

    /// <summary>An Ogg Vorbis or WAV file.</summary>
    public byte[] File { get; }

    /// <summary>What multiplies the samples.</summary>
    public float Gain { get; }

    /// <summary>From -1 for the left to 1 for the right.</summary>
    public float Pan { get; }
}
