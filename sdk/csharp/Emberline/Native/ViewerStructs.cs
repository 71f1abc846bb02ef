// The types of emberline_viewer.h, which documents them. A test compares each with the header.

using System.Numerics;
using System.Runtime.InteropServices;
using Emberline.Viewing;

namespace Emberline.Native;

internal enum EmberlineViewerResult
{
    Ok = 0,
    Invalid = 1,
    Connection = 2,
    NotPlayed = 3,
    Internal = 4,
}

[StructLayout(LayoutKind.Sequential)]
internal struct EmberlineViewerOptions
{
    public ulong Layers;
    public float RangeScale;
    public Flag HasSpeakers;
    public IntPtr CacheFolder;
}

[StructLayout(LayoutKind.Sequential)]
internal struct EmberlineViewerPose
{
    public Position Position;
    public Float4 Rotation;
}

[StructLayout(LayoutKind.Sequential)]
internal struct EmberlineViewerPlay
{
    public IntPtr Effect;
    public ulong Key;
    public EmberlineViewerPose Pose;
    public float Scale;
    public Float4 Tint;
}

[StructLayout(LayoutKind.Sequential)]
internal struct EmberlineViewerShot
{
    public EmberlineViewerPose Camera;
    public float FovY;
    public float Aspect;
    public float NearMetres;
    public float FarMetres;
    public Flag IsDepthReversed;
    public Float16 ViewProjection;
    public ColorOutput Output;
    public Flag HasDepthCopy;
    public Flag HasColorCopy;
    public Flag KeepsDrawsApart;
    public Flag HasGameTime;
    public double GameTime;
}

[StructLayout(LayoutKind.Sequential)]
internal struct EmberlineViewerNotice
{
    public IntPtr Name;
    public IntPtr Message;
}

[StructLayout(LayoutKind.Sequential)]
internal unsafe struct EmberlineViewerFrame
{
    public EmberlineViewerChange* Changes;
    public uint ChangeCount;
    public PlainVertex* PlainVertices;
    public uint PlainVertexCount;
    public DetailedVertex* DetailedVertices;
    public uint DetailedVertexCount;
    public uint* Indices;
    public uint IndexCount;
    public EmberlineViewerBatch* Batches;
    public uint BatchCount;
    public float* Uniforms;
    public uint UniformVectors;
    public PointLight* Lights;
    public uint LightCount;
    public EmberlineViewerCue* Cues;
    public uint CueCount;
    public EmberlineViewerSound* Sounds;
    public uint SoundCount;
    public EmberlineViewerNotice* Notices;
    public uint NoticeCount;
    public IntPtr Trouble;
    public Flag IsReady;
}

[StructLayout(LayoutKind.Sequential)]
internal unsafe struct EmberlineViewerLevel
{
    public uint Width;
    public uint Height;
    public byte* Texels;
}

[StructLayout(LayoutKind.Sequential)]
internal unsafe struct EmberlineViewerChange
{
    public ChangeKind Kind;
    public uint Id;
    public EmberlineViewerLevel* Levels;
    public uint LevelCount;
    public IntPtr VertexGlsl;
    public IntPtr FragmentGlsl;
}

[StructLayout(LayoutKind.Sequential)]
internal unsafe struct EmberlineViewerBatch
{
    public uint Program;
    public VertexLayout Layout;
    public uint FirstIndex;
    public uint IndexCount;
    public float* Uniforms;
    public uint UniformVectors;
    public TextureBinding* Textures;
    public uint TextureCount;
    public Blend Blend;
    public Flag IsBlended;
    public Blending Color;
    public Blending Alpha;
    public Flag DepthTest;
    public Flag DepthWrite;
    public float SlopeBias;
    public Flag CopiesDepth;
    public Flag CopiesColor;
    public Position Anchor;
    public float SortBias;
}

[StructLayout(LayoutKind.Sequential)]
internal unsafe struct EmberlineViewerCue
{
    public IntPtr Name;
    public fixed byte Asset[AssetName.Bytes];
    public Position Position;
    public float Volume;
    public float Priority;
    public float Range;
    public ulong Owner;
}

[StructLayout(LayoutKind.Sequential)]
internal unsafe struct EmberlineViewerSound
{
    public SoundCommandKind Kind;
    public uint Voice;
    public fixed byte Asset[AssetName.Bytes];
    public byte* File;
    public uint FileBytes;
    public float Gain;
    public float Pan;
}
