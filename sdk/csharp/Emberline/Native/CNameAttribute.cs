namespace Emberline.Native;

/// <summary>
/// Names the type of a C header that a public type has the layout or the values of. A test compares the two.
/// </summary>
[AttributeUsage(AttributeTargets.Struct | AttributeTargets.Enum)]
internal sealed class CNameAttribute(string name) : Attribute
{
    public string Name { get; } = name;
}
