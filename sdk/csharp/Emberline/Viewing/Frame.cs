using System.Numerics;
using Emberline.Native;

namespace Emberline.Viewing;

/// <summary>All that there is to draw and to hear at one moment.</summary>
/// <remarks>
/// Its spans and batches are the viewer's own memory, and nothing of them is copied. They last until the viewer's next
/// frame, until it forgets its resources, or until it is disposed, and must not be read after that. Its lists are
/// copies, which may be kept.
/// </remarks>
public readonly unsafe ref struct Frame
{
    private readonly Viewer viewer;
    private readonly ulong lease;
    private readonly EmberlineViewerFrame lent;

    internal Frame(Viewer viewer, ulong lease, EmberlineViewerFrame lent)
    {
        this.viewer = viewer;
        this.lease = lease;
        this.lent = lent;
        Changes = LentList.Copy(lent.Changes, lent.ChangeCount, change => new Change(change));
        Cues = LentList.Copy(lent.Cues, lent.CueCount, cue => new Cue(cue));
        Sounds = LentList.Copy(lent.Sounds, lent.SoundCount, sound => new SoundCommand(sound));
        Notices = LentList.Copy(lent.Notices, lent.NoticeCount, notice => new Notice(notice));
        Trouble = lent.Trouble == IntPtr.Zero ? null : CallMemory.Read(lent.Trouble);
    }

    /// <summary>The textures and programs to make or to free, in order, before anything is drawn.</summary>
    public IReadOnlyList<Change> Changes { get; }

    /// <summary>The vertices of the batches whose layout is plain.</summary>
    public ReadOnlySpan<PlainVertex> PlainVertices => Lend<PlainVertex>(lent.PlainVertices, lent.PlainVertexCount);

    /// <summary>The vertices of the batches whose layout is detailed.</summary>
    public ReadOnlySpan<DetailedVertex> DetailedVertices =>
        Lend<DetailedVertex>(lent.DetailedVertices, lent.DetailedVertexCount);

    /// <summary>The indices of all the batches' triangles.</summary>
    public ReadOnlySpan<uint> Indices => Lend<uint>(lent.Indices, lent.IndexCount);

    /// <summary>The number of draw calls.</summary>
    public int BatchCount => (int)lent.BatchCount;

    /// <summary>What every program reads as <c>vec4 emberline_frame[]</c>.</summary>
    public ReadOnlySpan<Vector4> Uniforms => Lend<Vector4>(lent.Uniforms, lent.UniformVectors);

    /// <summary>The lights of effects, in no order. The batches are lit by them already.</summary>
    public ReadOnlySpan<PointLight> Lights => Lend<PointLight>(lent.Lights, lent.LightCount);

    /// <summary>The sounds that have come due.</summary>
    public IReadOnlyList<Cue> Cues { get; }

    /// <summary>What the speakers are to do, in order, if the viewer's options say that it has some.</summary>
    public IReadOnlyList<SoundCommand> Sounds { get; }

    /// <summary>The degradations that have first occurred in this frame.</summary>
    public IReadOnlyList<Notice> Notices { get; }

    /// <summary>Why nothing new is showing, for people to read, or null while all is well.</summary>
    public string? Trouble { get; }

    /// <summary>
    /// Whether the frame is whole: the stream has begun, and all that it needs has come or been refused.
    /// </summary>
    public bool IsReady => lent.IsReady;

    /// <summary>Gives one of the draw calls, which are in drawing order.</summary>
    public Batch GetBatch(int index)
    {
        viewer.CheckLease(lease);
        if (index < 0 || index >= BatchCount)
        {
            throw new ArgumentOutOfRangeException(nameof(index), index, $"the frame has {BatchCount} batches");
        }
        return new Batch(lent.Batches + index);
    }

    private ReadOnlySpan<T> Lend<T>(void* items, uint count)
    {
        viewer.CheckLease(lease);
        return new ReadOnlySpan<T>(items, (int)count);
    }
}
