using System.Numerics;
using Emberline.Native;

namespace Emberline.Viewing;

/// <summary>
/// One draw call of indexed triangles. No faces are to be culled, and those that run anticlockwise are the front.
/// </summary>
/// <remarks>It reads the viewer's memory, and lasts only as long as its <see cref="Frame"/>.</remarks>
public readonly unsafe ref struct Batch
{
    private readonly EmberlineViewerBatch* lent;

    internal Batch(EmberlineViewerBatch* lent)
    {
        this.lent = lent;
    }

    /// <summary>The id of the program that draws it.</summary>
    public uint Program => lent->Program;

    /// <summary>Which of the frame's two lists of vertices its indices count in.</summary>
    public VertexLayout Layout => lent->Layout;

    /// <summary>Where its indices start among the frame's.</summary>
    public int FirstIndex => (int)lent->FirstIndex;

    /// <summary>The number of its indices.</summary>
    public int IndexCount => (int)lent->IndexCount;

    /// <summary>What the program reads as <c>vec4 emberline_draw[]</c>.</summary>
    public ReadOnlySpan<Vector4> Uniforms => new(lent->Uniforms, (int)lent->UniformVectors);

    /// <summary>What the program reads as <c>emberline_texture0</c> and onwards.</summary>
    public ReadOnlySpan<TextureBinding> Textures => new(lent->Textures, (int)lent->TextureCount);

    /// <summary>The blend that its effect names.</summary>
    public Blend Blend => lent->Blend;

    /// <summary>Whether blending is on. If not, <see cref="Color"/> and <see cref="Alpha"/> are zeros.</summary>
    public bool IsBlended => lent->IsBlended;

    /// <summary>How red, green and blue are blended.</summary>
    public Blending Color => lent->Color;

    /// <summary>How alpha is blended.</summary>
    public Blending Alpha => lent->Alpha;

    /// <summary>Whether a fragment must be at least as near as the depth buffer's.</summary>
    public bool DepthTest => lent->DepthTest;

    /// <summary>Whether it writes depth.</summary>
    public bool DepthWrite => lent->DepthWrite;

    /// <summary>The factor of the slope of depth by which its fragments count as nearer.</summary>
    public float SlopeBias => lent->SlopeBias;

    /// <summary>
    /// Whether depth is to be copied just before it, into what programs read as <c>emberline_depth</c>.
    /// </summary>
    public bool CopiesDepth => lent->CopiesDepth;

    /// <summary>
    /// Whether the picture is to be copied just before it, into what programs read as <c>emberline_color</c>.
    /// </summary>
    public bool CopiesColor => lent->CopiesColor;

    /// <summary>The point in the world that it sorts by.</summary>
    public Position Anchor => lent->Anchor;

    /// <summary>Batches are in ascending order of this, less the depth of their anchors.</summary>
    public float SortBias => lent->SortBias;
}
