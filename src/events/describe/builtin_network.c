/* The kernel's TCP and UDP events. builtin_events.h explains the layouts.
 *
 * Version 0 has the size and the process last. Version 2 swapped the connection and the sequence number. */
#include "events/describe/builtin_events.h"

#define ENDS(ip) \
    "pid:u32@1 size:u32@1 destination:" ip " source:" ip " destination_port:port source_port:port size:u32@0-0 " \
    "pid:u32@0-0 "
#define CONNECTION "connection:ptr@1-1 sequence:u32@1 connection:ptr@2"
#define SEND_TIMES "start_clock_ticks:u32@1 end_clock_ticks:u32@1 "
#define OPTIONS \
    "mss:u16@1 sack_option:u16@1 timestamp_option:u16@1 window_scale_option:u16@1 receive_window:u32@1 " \
    "receive_window_scale:i16@1 send_window_scale:i16@1 "

static const char plain_v4[] = ENDS("ipv4") CONNECTION;
static const char plain_v6[] = ENDS("ipv6") CONNECTION;
static const char opening_v4[] = ENDS("ipv4") OPTIONS CONNECTION;
static const char opening_v6[] = ENDS("ipv6") OPTIONS CONNECTION;
static const char failure[] = "protocol:u32@0-1 protocol:u16@2 failure_code:u16@2";
static const char datagram_v4[] =
    "context:ptr@0-0 source:ipv4@0-0 source_port:port@0-0 size:u16@0-0 pid:u32@1 size:u32@1 destination:ipv4 "
    "source:ipv4@1 destination_port:port source_port:port@1 destination_size:u16@0-0 sequence:u32@2 connection:ptr@2";

const builtin_event builtin_network_events[] = {
    {0x060A, "Send", ENDS("ipv4") SEND_TIMES CONNECTION},
    {0x060B, "Recv", plain_v4},
    {0x060C, "Connect", opening_v4},
    {0x060D, "Disconnect", plain_v4},
    {0x060E, "Retransmit", plain_v4},
    {0x060F, "Accept", opening_v4},
    {0x0610, "Reconnect", plain_v4},
    {0x0611, "Fail", failure},
    {0x0612, "TCPCopy", plain_v4},
    {0x0613, "ARPCopy", plain_v4},
    {0x0614, "FullACK", plain_v4},
    {0x0615, "PartACK", plain_v4},
    {0x0616, "DupACK", plain_v4},
    {0x061A, "SendIPV6", ENDS("ipv6") SEND_TIMES CONNECTION},
    {0x061B, "RecvIPV6", plain_v6},
    {0x061C, "ConnectIPV6", opening_v6},
    {0x061D, "DisconnectIPV6", plain_v6},
    {0x061E, "RetransmitIPV6", plain_v6},
    {0x061F, "AcceptIPV6", opening_v6},
    {0x0620, "ReconnectIPV6", plain_v6},
    {0x0622, "TCPCopyIPV6", plain_v6},
    {0x080A, "Send", datagram_v4},
    {0x080B, "Recv", datagram_v4},
    {0x0811, "Fail", failure},
    {0x081A, "SendIPV6", plain_v6},
    {0x081B, "RecvIPV6", plain_v6},
    {0},
};
