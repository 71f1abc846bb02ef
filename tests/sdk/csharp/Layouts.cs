using System.Reflection;
using System.Runtime.InteropServices;
using System.Text.RegularExpressions;
using Emberline;

/// <summary>
/// Prints the package's idea of C's structs, as assertions that a C compiler can check against the headers.
/// </summary>
static class Layouts
{
    const BindingFlags AllFields = BindingFlags.Instance | BindingFlags.Public | BindingFlags.NonPublic;

    public static void Print()
    {
        Type[] types = typeof(Client).Assembly.GetTypes();
        foreach (Type type in types.Where(type => type.IsValueType))
        {
            // A type has C's own name, or else an attribute that gives it.
            var named = type.CustomAttributes.FirstOrDefault(it => it.AttributeType.Name == "CNameAttribute");
            string name = (string?)named?.ConstructorArguments[0].Value ?? type.Name;
            if (name.StartsWith("Emberline"))
            {
                PrintType(type, name);
            }
        }
        foreach (MethodInfo method in types.SelectMany(type => type.GetMethods()))
        {
            if (method.Attributes.HasFlag(MethodAttributes.PinvokeImpl))
            {
                // This throws if the library lacks the function, or if one of its types cannot be marshalled.
                Marshal.Prelink(method);
                Console.WriteLine($"// function {method.Name} takes {method.GetParameters().Length}");
            }
        }
    }

    static void PrintType(Type type, string name)
    {
        Assert($"sizeof({name}) == {SizeOf(type)}");
        if (type.IsEnum)
        {
            foreach (object value in Enum.GetValues(type))
            {
                Assert($"{SnakeCase(name + value).ToUpperInvariant()} == {Convert.ToInt32(value)}");
            }
            return;
        }
        foreach (FieldInfo field in type.GetFields(AllFields))
        {
            // The field behind a property is called <Name>k__BackingField.
            string fieldName = SnakeCase(Regex.Match(field.Name, @"\w+").Value);
            Assert($"offsetof({name}, {fieldName}) == {Marshal.OffsetOf(type, field.Name)}");
            Assert($"sizeof((({name} *)0)->{fieldName}) == {SizeOf(field.FieldType)}");
        }
    }

    static int SizeOf(Type type) =>
        type.IsPointer ? IntPtr.Size : Marshal.SizeOf(type.IsEnum ? Enum.GetUnderlyingType(type) : type);

    static string SnakeCase(string name) => Regex.Replace(name, "(?<=.)[A-Z]", "_$0").ToLowerInvariant();

    static void Assert(string condition) => Console.WriteLine($"_Static_assert({condition}, \"\");");
}
