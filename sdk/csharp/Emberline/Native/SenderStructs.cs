// The types of emberline.h, which documents them. A test compares each with the header.

using System.Numerics;
using System.Runtime.InteropServices;

namespace Emberline.Native;

internal enum EmberlineFeedbackKind
{
    Other = 0,
    Sight = 1,
    Sightline = 2,
    End = 3,
    Hit = 4,
}

internal enum EmberlineSwitch : byte
{
    Keep = 0,
    On = 1,
    Off = 2,
}

[StructLayout(LayoutKind.Sequential)]
internal struct EmberlinePose
{
    public Position Position;
    public Float4 Rotation;
    public Vector3 Velocity;
}

[StructLayout(LayoutKind.Sequential)]
internal struct EmberlineSpawn
{
    public IntPtr Effect;
    public ulong Id;
    public EmberlinePose Pose;
    public float Scale;
    public uint Layer;
    public int Priority;
    public ulong Owner;
    public IntPtr Part;
}

[StructLayout(LayoutKind.Sequential)]
internal struct EmberlineRefusal
{
    public ulong Number;
    public int Reason;
    public IntPtr Message;
}

[StructLayout(LayoutKind.Sequential)]
internal struct EmberlineStatus
{
    public Flag Connected;
    public ErrorCode Fault;
    public ulong Queued;
    public ulong Dropped;
    public ulong Refused;
    public ulong Restorations;
    public ulong Forgotten;
}

[StructLayout(LayoutKind.Sequential)]
internal struct EmberlineFeedback
{
    public EmberlineFeedbackKind Kind;
    public ulong Tick;
    public ulong Id;
    public ulong Number;
    public float Transmittance;
    public Flag Blocked;
    public Flag Stopped;
    public Position Position;
    public Vector3 Normal;
    public float Speed;
    public Surface Surface;
    public ulong SurfaceId;
    public IntPtr Effect;
    public IntPtr Emitter;
    public IntPtr Json;
}

[StructLayout(LayoutKind.Sequential)]
internal struct EmberlineParameter
{
    public IntPtr Name;
    public float Value;
    public Flag IsColor;
    public Vector3 Color;
}

[StructLayout(LayoutKind.Sequential)]
internal unsafe struct EmberlineSpawnOptions
{
    public Float4 Tint;
    public Flag HasTint;
    public IntPtr Text;
    public ulong Seed;
    public Flag HasSeed;
    public ulong Key;
    public EmberlineParameter* Parameters;
    public uint ParameterCount;
    public EmberlineTarget* Targets;
    public uint TargetCount;
}

[StructLayout(LayoutKind.Sequential)]
internal struct EmberlineTarget
{
    public Position Position;
    public ulong Owner;
    public IntPtr Part;
}

[StructLayout(LayoutKind.Sequential)]
internal struct EmberlinePart
{
    public IntPtr Name;
    public Vector3 Position;
    public Float4 Rotation;
}

[StructLayout(LayoutKind.Sequential)]
internal unsafe struct EmberlineOwner
{
    public ulong Id;
    public Position Position;
    public Flag HasPosition;
    public Float4 Rotation;
    public float Scale;
    public uint Layer;
    public EmberlinePart* Parts;
    public uint PartCount;
    public Vector3 BoundsLow;
    public Vector3 BoundsHigh;
    public float Reach;
    public Flag HasReach;
    public EmberlineSwitch Important;
    public EmberlineSwitch Hidden;
    public EmberlineSwitch Ready;
    public EmberlineSwitch Hosted;
}

[StructLayout(LayoutKind.Sequential)]
internal struct EmberlineAttachment
{
    public ulong Owner;
    public IntPtr Part;
    public Vector3 Position;
    public Float4 Rotation;
}

[StructLayout(LayoutKind.Sequential)]
internal struct EmberlineModel
{
    public ulong Id;
    public IntPtr Url;
    public Position Position;
    public Flag HasPosition;
    public Float4 Rotation;
    public float Scale;
    public uint Layer;
    public Flag Solid;
    public Float4 Tint;
    public Flag HasTint;
}

[StructLayout(LayoutKind.Sequential)]
internal struct EmberlineAnimation
{
    public IntPtr Clip;
    public float Speed;
    public Flag HasSpeed;
    public Flag Once;
    public float From;
    public Flag HasFrom;
    public float Fade;
}

[StructLayout(LayoutKind.Sequential)]
internal struct EmberlineSound
{
    public IntPtr Name;
    public EmberlineTarget At;
    public float Volume;
    public Flag HasVolume;
    public float Priority;
    public uint Layer;
    public float Range;
}

[StructLayout(LayoutKind.Sequential)]
internal struct EmberlineSight
{
    public ulong Id;
    public EmberlineTarget From;
    public EmberlineTarget To;
    public ulong Layers;
}

[StructLayout(LayoutKind.Sequential)]
internal struct EmberlineSightline
{
    public ulong Id;
    public EmberlineTarget From;
    public EmberlineTarget To;
    public ulong Layers;
    public float Threshold;
    public float Margin;
    public Flag HasMargin;
}

[StructLayout(LayoutKind.Sequential)]
internal struct EmberlineLight
{
    public Vector3 Ambient;
    public Vector3 Diffuse;
    public Vector3 Direction;
}

[StructLayout(LayoutKind.Sequential)]
internal struct EmberlineFog
{
    public float Start;
    public float End;
    public Vector3 Color;
    public Flag HasColor;
}

[StructLayout(LayoutKind.Sequential)]
internal unsafe struct EmberlinePreload
{
    public IntPtr* Effects;
    public uint EffectCount;
    public float Scale;
    public uint Layer;
}
