using System.Collections;
using System.Reflection;
using System.Text.Json.Nodes;
using Microsoft.Diagnostics.Tracing;

namespace Decode;

/// <summary>What TraceEvent makes of a record, as JSON.</summary>
internal static class Values
{
    private const BindingFlags Own = BindingFlags.Public | BindingFlags.Instance | BindingFlags.DeclaredOnly;

    // TraceEvent trusts a count, and would read past the payload.
    private const int MostItems = 5000;

    public static JsonObject Describe(TraceEvent data)
    {
        JsonObject fields = Properties(data);
        for (int i = 0; i < data.PayloadNames.Length; i++)
        {
            fields[data.PayloadNames[i]] ??= Try(() => data.PayloadValue(i));
            if (data.GetType().Name == "DynamicTraceEventData")
            {
                fields[data.PayloadNames[i] + " text"] = Try(() => data.PayloadString(i));
            }
        }
        AddItems(data, fields, "FrameCount", "InstructionPointer");
        AddItems(data, fields, "Count", "Values");
        AddItems(data, fields, "Count", "GenData");
        AddItems(data, fields, "Count", "Buckets");
        return new JsonObject
        {
            ["class"] = data.GetType().Name,
            ["name"] = data.EventName,
            ["pid"] = data.ProcessID,
            ["tid"] = data.ThreadID,
            ["fields"] = fields,
        };
    }

    public static JsonNode? Try(Func<object?> read)
    {
        try
        {
            return ToJson(read());
        }
        catch (Exception error) when (error is not OutOfMemoryException)
        {
            return $"[{(error.InnerException ?? error).GetType().Name}]";
        }
    }

    private static int? Count(JsonObject fields, string name) =>
        int.TryParse(fields[name]?.ToString(), out int count) && count is >= 0 and <= MostItems ? count : null;

    private static void AddItems(object owner, JsonObject fields, string countName, string methodName)
    {
        MethodInfo? method = owner.GetType().GetMethod(methodName, Own, [typeof(int)]);
        if (method is not null && Count(fields, countName) is int count)
        {
            fields[methodName] =
                new JsonArray([.. Enumerable.Range(0, count).Select(i => Try(() => method.Invoke(owner, [i])))]);
        }
    }

    private static JsonObject Properties(object owner)
    {
        var fields = new JsonObject();
        foreach (PropertyInfo property in owner.GetType().GetProperties(Own).Where(p => p.Name != "PayloadNames"))
        {
            if (property.Name != "Times" || Count(fields, "Count") is not null)
            {
                fields[property.Name] = Try(() => property.GetValue(owner));
            }
        }
        AddItems(owner, fields, "TypeParameterCount", "TypeParameterID");
        return fields;
    }

    private static JsonNode? ToJson(object? value) => value switch
    {
        null => null,
        Enum named => new JsonObject { ["enum"] = named.ToString(), ["value"] = JsonNode.Parse(named.ToString("D")) },
        bool truth => truth,
        float or double => Convert.ToDouble(value) is var real && double.IsFinite(real) ? real : null,
        char or string or Guid or System.Net.IPAddress => value.ToString(),
        DateTime time => time.ToUniversalTime().ToString("O"),
        byte[] bytes => Convert.ToHexStringLower(bytes),
        IDictionary<string, object> members =>
            new JsonObject(members.Select(member => KeyValuePair.Create(member.Key, ToJson(member.Value)))),
        IEnumerable items => new JsonArray([.. items.Cast<object>().Select(ToJson)]),
        _ when value.GetType().IsPrimitive => JsonNode.Parse($"{value}"),
        _ => Properties(value),
    };
}
