using Emberline.Native;

namespace Emberline.Viewing;

/// <summary>What a change asks for.</summary>
[CName("EmberlineViewerChangeKind")]
public enum ChangeKind
{
    /// <summary>
    /// Make a texture of all the change's levels. Its format must be plain RGBA8, which is not decoded from sRGB.
    /// </summary>
    AddTexture = 0,

    /// <summary>Free a texture, which no later batch names.</summary>
    RemoveTexture = 1,

    /// <summary>Compile a program of the change's two stages.</summary>
    AddProgram = 2,

    /// <summary>Free a program, which no later batch names.</summary>
    RemoveProgram = 3,
}

/// <summary>Something to make or to free before a frame is drawn. Each change comes once, and may be kept.</summary>
public sealed class Change
{
    internal unsafe Change(EmberlineViewerChange* lent)
    {
        Kind = lent->Kind;
        Id = lent->Id;
        Levels = LentList.Copy(lent->Levels, lent->LevelCount, level => new TextureLevel(level));
        VertexGlsl = CallMemory.Read(lent->VertexGlsl);
        FragmentGlsl = CallMemory.Read(lent->FragmentGlsl);
    }

    /// <summary>What the change asks for.</summary>
    public ChangeKind Kind { get; }

    /// <summary>
    /// The number by which batches name the texture or the program. Neither kind uses a number twice.
    /// </summary>
    public uint Id { get; }

    /// <summary>A new texture's levels, from the whole image down to one texel.</summary>
    public IReadOnlyList<TextureLevel> Levels { get; }

    /// <summary>
    /// A new program's vertex stage. Put <c>#version 330 core</c> or <c>#version 300 es</c> before it.
    /// </summary>
    public string VertexGlsl { get; }

    /// <summary>A new program's fragment stage, which needs the same line.</summary>
    public string FragmentGlsl { get; }
}

/// <summary>One mipmap level of a texture.</summary>
public sealed class TextureLevel
{
    private const int TexelBytes = 4;

    internal unsafe TextureLevel(EmberlineViewerLevel* lent)
    {
        Width = (int)lent->Width;
        Height = (int)lent->Height;
        Texels = new ReadOnlySpan<byte>(lent->Texels, Width * Height * TexelBytes).ToArray();
    }

    /// <summary>The level's width in texels, which is at most 2,048.</summary>
    public int Width { get; }

    /// <summary>The level's height in texels, which is at most 2,048.</summary>
    public int Height { get; }

    /// <summary>
    /// Red, green, blue and alpha for each texel. The first row is at V = 0, and is the picture's top.
    /// </summary>
    public byte[] Texels { get; }
}
