using System.Reflection;
using System.Runtime.Loader;
using System.Text.Json.Nodes;

namespace Decode;

/// <summary>TraceEvent 2.0.2 has its own parser of TraceLogging, but no public way to hand it a record.</summary>
internal static unsafe class TraceLogging
{
    private const BindingFlags Any =
        BindingFlags.NonPublic | BindingFlags.Public | BindingFlags.Instance | BindingFlags.Static;
    private const int EventRecordSize = 112;
    private const int UserDataLengthAt = 86;

    private static readonly Assembly Old = new AssemblyLoadContext("old")
        .LoadFromAssemblyPath(Path.Combine(AppContext.BaseDirectory, "old/TraceEvent.dll"));

    public static JsonObject? Describe(byte[] payload)
    {
        byte* record = stackalloc byte[EventRecordSize];
        *(ushort*)(record + UserDataLengthAt) = (ushort)payload.Length;
        fixed (byte* bytes = payload)
        {
            object unknown = Activator.CreateInstance(OldType("UnhandledTraceEvent"), nonPublic: true)!;
            Attach(unknown, record, bytes);
            MethodInfo parse = OldType("Parsers.RegisteredTraceEventParser")
                .GetMethod("CheckForTraceLoggingEventDefinition", Any)!;
            if (parse.Invoke(null, [unknown]) is not { } parsed)
            {
                return null;
            }
            Attach(parsed, record, bytes);
            dynamic data = parsed;
            string[] names = data.PayloadNames;
            var fields = new JsonObject();
            for (int i = 0; i < names.Length; i++)
            {
                fields[names[i]] = Values.Try(() => data.PayloadValue(i));
            }
            return new JsonObject
            {
                ["class"] = "TraceLogging",
                ["provider"] = (string)data.ProviderName,
                ["name"] = (string)data.TaskName,
                ["fields"] = fields,
            };
        }
    }

    private static Type OldType(string name) =>
        Old.GetType("Microsoft.Diagnostics.Tracing." + name, throwOnError: true)!;

    private static void Attach(object data, byte* record, byte* payload)
    {
        FieldInfo pointer = OldType("TraceEvent").GetField("eventRecord", Any)!;
        pointer.SetValue(data, Pointer.Box(record, pointer.FieldType));
        OldType("TraceEvent").GetField("userData", Any)!.SetValue(data, (IntPtr)payload);
    }
}
