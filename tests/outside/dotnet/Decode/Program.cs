// Decode LOG... writes LOG.jsonl for each log of tool_event_records: a line for each record that TraceEvent knows.
using System.Text.Json.Nodes;
using Decode;
using Microsoft.Diagnostics.Tracing;
using Microsoft.Diagnostics.Tracing.Parsers;
using Microsoft.Diagnostics.Tracing.Parsers.Clr;

const int TraceLoggingChannel = 11;
const int BufferSize = 2 << 20;

foreach (string path in args)
{
    using var output = new StreamWriter(path + ".jsonl");
    using var source = new BPerfEventSource(path, null, new byte[BufferSize], new byte[BufferSize], false, CopyBlock);
    TraceEventParser[] parsers =
    [
        new KernelTraceEventParser(source, KernelTraceEventParser.ParserTrackingOptions.None)
        {
            KernelPathToUserPathMapper = kernelPath => kernelPath,
        },
        new ClrTraceEventParser(source),
        new ClrRundownTraceEventParser(source),
        new SymbolTraceEventParser(source),
        new DynamicTraceEventParser(source),
    ];
    foreach (TraceEventParser parser in parsers)
    {
        parser.All += _ => { };
    }
    // This parser's All leaves these out.
    var javaScript = new JScriptTraceEventParser(source);
    javaScript.MethodRundownMethodDCStart += _ => { };
    javaScript.MethodRundownMethodDCStop += _ => { };
    javaScript.MethodRuntimeMethodLoad += _ => { };
    javaScript.MethodRuntimeMethodUnload += _ => { };
    javaScript.ScriptContextRundownSourceDCStart += _ => { };
    javaScript.ScriptContextRundownSourceDCStop += _ => { };
    javaScript.ScriptContextRuntimeSourceLoad += _ => { };
    javaScript.ScriptContextRuntimeSourceUnload += _ => { };
    source.AllEvents += data =>
    {
        JsonObject? line = data is not UnhandledTraceEvent ? Values.Describe(data)
            : (int)data.Channel == TraceLoggingChannel ? TraceLogging.Describe(data.EventData())
            : null;
        if (line is not null)
        {
            line["number"] = BitConverter.ToInt32(data.ActivityID.ToByteArray());
            line["version"] = data.Version;
            line["pointer_size"] = data.PointerSize;
            line["time_ms"] = data.TimeStampRelativeMSec;
            output.WriteLine(line.ToJsonString());
        }
    };
    source.Process();
}

static int CopyBlock(byte[] input, int offset, int length, byte[] output, int room)
{
    Array.Copy(input, offset, output, 0, length);
    return length;
}
