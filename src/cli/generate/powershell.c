#include "cli/generate/generators.h"

static const char opening[] = //
    "# PowerShell completion for etwperf, made by `etwperf generate powershell`.\n"
    "Register-ArgumentCompleter -Native -CommandName etwperf, etwperf.exe -ScriptBlock {\n"
    "    param($word, $line, $cursor)\n"
    "    # Each row is a command, one of its words, that word's short form, its help, and the choices of its value,\n"
    "    # which are * for a path.\n"
    "    $rows = @(\n"
    "        ,@('', '--help', '', 'Show the commands')\n"
    "        ,@('', '--version', '', 'Show the version')\n";

/* With no result PowerShell offers files. The known ways to stop that leave an error in $Error. */
static const char closing[] = //
    "    )\n"
    "    $before = @($line.CommandElements | Where-Object { $_.Extent.EndOffset -lt $cursor } |\n"
    "        ForEach-Object { $_.Extent.Text.Trim('\"', \"'\") })\n"
    "    if ($before -ccontains '--') { return }\n"
    "    # After a comma, $word may be only the end of the argument. Up to an = or a comma, it stays as typed.\n"
    "    $argument = $line.CommandElements | Select-Object -Skip $before.Count -First 1 |\n"
    "        Where-Object { $_.Extent.StartOffset -lt $cursor } | ForEach-Object { $_.Extent.Text }\n"
    "    $isJoined = \"$argument\" -match '^(--[^=]+)='\n"
    "    $previous = if ($isJoined) { $Matches[1] } else { $before[-1] }\n"
    "    $word = $word.Trim('\"', \"'\")\n"
    "    $kept = $word -replace '[^=,]*$'\n"
    "    $command = if ($before.Count -gt 1) { $before[1] } else { '' }\n"
    "    if ($command -ceq 'help' -and $before.Count -eq 2) { $command = '' }\n"
    "    $offers = @($rows | Where-Object { $_[0] -ceq $command })\n"
    "    $option = @($offers | Where-Object { $_.Count -gt 4 -and $previous -cin $_[1], $_[2] })\n"
    "    if (-not $option) {\n"
    "        $offers = @($offers | Where-Object {\n"
    "            if ($word.StartsWith('-')) { $_[1].StartsWith('-') }\n"
    "            else { -not $_[1].StartsWith('-') -and $before.Count -le 2 } })\n"
    "    } elseif ($option[0][4] -ne '*') {\n"
    "        $offers = @(-split $option[0][4] | Where-Object { $_ } | ForEach-Object { ,@($command, $_, '', $_) })\n"
    "    } elseif ($isJoined) {\n"
    "        $name, $path = $word -split '=', 2\n"
    "        return [Management.Automation.CompletionCompleters]::CompleteFilename($path) | ForEach-Object {\n"
    "            [Management.Automation.CompletionResult]::new(\"$name=$($_.CompletionText)\", $_.ListItemText,\n"
    "                'ParameterValue', $_.ToolTip)\n"
    "        }\n"
    "    } else {\n"
    "        return\n"
    "    }\n"
    "    $offers = @($offers | Where-Object { \"$kept$($_[1])\".StartsWith($word, 'OrdinalIgnoreCase') })\n"
    "    $offers | ForEach-Object {\n"
    "        [Management.Automation.CompletionResult]::new(\"$kept$($_[1])\", $_[1], 'ParameterValue', $_[3])\n"
    "    }\n"
    "}\n";

static void append_help(buffer *out, const char *help) {
    buffer_append_text(out, "'");
    append_escaped(out, help, "'", "'");
    buffer_append_text(out, "'");
}

static void append_option_row(buffer *out, const command *c, const option_spec *option) {
    char letter[] = {option->letter ? '-' : '\0', option->letter, '\0'};
    buffer_printf(out, "        ,@('%s', '--%s', '%s', ", c->name, option->name, letter);
    append_help(out, option->help);
    buffer words = {0};
    append_option_choices(&words, c, option);
    if (option->kind != OPTION_FLAG)
        buffer_printf(out, ", '%s'", takes_path(option) ? "*" : buffer_text(&words));
    buffer_append_text(out, ")\n");
    buffer_free(&words);
}

static void append_command_rows(buffer *out, const command *c) {
    buffer_printf(out, "        ,@('', '%s', '', ", c->name);
    append_help(out, c->summary);
    buffer_append_text(out, ")\n");
    buffer words = {0};
    append_operand_choices(&words, c);
    if (words.size)
        buffer_printf(out, "        -split '%s' | ForEach-Object { ,@('%s', $_, '', $_) }\n", buffer_text(&words),
                      c->name);
    buffer_free(&words);
    option_menu menu = command_menu(c);
    for (const option_spec *option = option_menu_next(&menu, NULL); option; option = option_menu_next(&menu, option))
        append_option_row(out, c, option);
    buffer_printf(out, "        ,@('%s', '--help', '', 'Show the options and examples')\n", c->name);
}

void generate_powershell(buffer *out) {
    buffer_append_text(out, opening);
    for (const command *const *c = commands; *c; c++)
        append_command_rows(out, *c);
    buffer_append_text(out, closing);
}
