using Emberline.Native;

namespace Emberline.Viewing;

/// <summary>
/// Something that could not be drawn as it was asked for. Each comes once, however long its cause lasts.
/// </summary>
public sealed class Notice
{
    internal unsafe Notice(EmberlineViewerNotice* lent)
    {
        Name = CallMemory.Read(lent->Name);
        Message = CallMemory.Read(lent->Message);
    }

    /// <summary>The notice's stable name, such as <c>asset-unusable</c>.</summary>
    public string Name { get; }

    /// <summary>The whole notice, for people to read.</summary>
    public string Message { get; }
}
