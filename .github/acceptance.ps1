# Checks a built etwperf on real Windows, in an administrator's PowerShell 7. It needs no CPU counters. Each check runs
# even if another has failed, and leaves its files in the folder "acceptance".
param(
    [Parameter(Mandatory)] [string] $Program,
    [string[]] $Checks = @('doctor', 'stat', 'wakeups', 'presets', 'self-test', 'profile', 'tracerpt', 'ring', 'repair')
)
$ErrorActionPreference = 'Stop'
$etwperf = (Resolve-Path $Program).Path

function Assert-That([bool] $Holds, [string] $Otherwise) {
    if (-not $Holds) { throw $Otherwise }
}

function Assert-Between([double] $Value, [double] $Least, [double] $Most, [string] $What) {
    Assert-That ($Value -ge $Least -and $Value -le $Most) "$What is $Value, and should be from $Least to $Most"
}

# Returns what etwperf prints, and fails unless it exits with this status.
function Invoke-Etwperf([string[]] $Words, [int] $Status = 0) {
    Write-Host "> etwperf $Words"
    & $etwperf @Words
    Assert-That ($LASTEXITCODE -eq $Status) "the exit status is $LASTEXITCODE, not $Status"
}

function Get-Result([string[]] $Words, [int] $Status = 0) {
    $inJson = @($Words[0], '--format', 'json') + @($Words | Select-Object -Skip 1)
    (Invoke-Etwperf $inJson $Status | Out-String | ConvertFrom-Json).tables
}

# These two give the words of a command that keeps one CPU busy, and of one that wakes 100 times.
function Get-BusyCommand([int] $Seconds) {
    '--', 'powershell.exe', '-NoProfile', '-Command',
    "`$clock = [Diagnostics.Stopwatch]::StartNew(); while (`$clock.Elapsed.TotalSeconds -lt $Seconds) {}"
}

function Get-SleepyCommand {
    '--', 'powershell.exe', '-NoProfile', '-Command', '1..100 | ForEach-Object { [Threading.Thread]::Sleep(20) }'
}

function Get-TimerInterval {
    (Get-Result 'list', 'Timer').sources[0].interval
}

function Test-SessionRuns {
    (logman query -ets | Out-String) -match 'etwperf-\d'
}

$all = [ordered] @{}

$all['doctor'] = {
    Invoke-Etwperf 'list'
    Invoke-Etwperf 'doctor', '--report', 'machine.json'
    $report = Get-Content machine.json -Raw
    Assert-That (-not ($report | ConvertFrom-Json).tables.machine[0].translated) 'this build is not a native one'
    Assert-That (-not $report.Contains([Environment]::MachineName)) 'the report names the computer'
    Assert-That ($report -notmatch '\\\\') 'the report holds a path'
}

$all['stat'] = {
    $result = Get-Result (@('stat', '--elevate') + (Get-BusyCommand 2))
    Assert-Between $result.summary[0].cpu_time_s 1.5 10 'the CPU time of a loop of 2 s'
    Invoke-Etwperf 'stat', '--', 'cmd', '/c', 'exit 7' 7
    # Each stop would take seconds if Windows logged its inventory.
    $elapsed = Measure-Command { Invoke-Etwperf 'stat', '-r', '10', '--', 'cmd', '/c', 'exit 0' }
    Assert-Between $elapsed.TotalSeconds 0 20 'the time of ten short runs'
}

$all['wakeups'] = {
    Invoke-Etwperf (@('record', '--preset', 'wakeups', '-o', 'sleepy.etl') + (Get-SleepyCommand))
    $rows = (Get-Result 'wakeups', 'sleepy.etl', '-p', 'powershell', '--by', 'name', '--no-symbols').wakeups
    Assert-Between $rows[0].wakeups 50 100000 'the number of wakeups'
}

$all['presets'] = {
    Invoke-Etwperf 'record', '--preset', 'waits,interrupts,io,dotnet,javascript', '-d', '2', '-o', 'presets.etl'
    $result = Get-Result 'info', 'presets.etl', '--top', '0'
    Assert-Between $result.trace[0].duration_s 2 3 'the length of a trace of 2 s'
    foreach ($name in 'CSwitch', 'ReadyThread', 'DPC', 'FileRundown') {
        Assert-That (@($result.events.name -match $name).Count -gt 0) "the trace has no $name"
    }
    # This very PowerShell runs on .NET.
    Assert-That (@($result.events.provider -match 'DotNETRuntimeRundown').Count -gt 0) '.NET listed nothing'
}

$all['self-test'] = {
    Invoke-Etwperf 'doctor', '--self-test', '--report', 'self-test.json'
}

$all['profile'] = {
    Invoke-Etwperf (@('record', '--preset', 'cpu', '-o', 'busy.etl') + (Get-BusyCommand 3))
    Invoke-Etwperf 'info', 'busy.etl'
    $rows = (Get-Result 'profile', 'busy.etl', '-p', 'powershell', '--by', 'name').profile
    Assert-Between $rows[0].'Timer.samples' 1000 15000 'the number of samples in a loop of 3 s'
    $images = (Get-Result 'info', 'busy.etl', '--images', '-p', 'powershell', '--top', '0').images
    Assert-That (@($images.pdb -match 'ntdll').Count -gt 0) 'ntdll has no PDB identity'
}

# Windows' own reader must take our merged file, and find as many records in it.
$all['tracerpt'] = {
    Invoke-Etwperf 'record', '--preset', 'cpu,wakeups', '-d', '1', '-o', 'merged.etl'
    tracerpt merged.etl -o merged.csv -of CSV -summary summary.txt -y
    Assert-That ($LASTEXITCODE -eq 0) "tracerpt exited with $LASTEXITCODE"
    $summary = Get-Content summary.txt -Raw
    Write-Host $summary
    Assert-That ($summary -match 'Total Events\s+Processed\s+(\d+)') 'its summary gives no count'
    $theirs = $Matches[1]
    $ours = (Get-Result 'info', 'merged.etl').trace[0].records
    Assert-Between $theirs (0.99 * $ours) (1.01 * $ours) 'the number of records that tracerpt found'
}

$all['ring'] = {
    Invoke-Etwperf (@('record', '--sample', 'Timer:125us', '-g', '--ring', '8', '-o', 'ring.etl') + (Get-BusyCommand 30))
    Assert-Between (Get-Result 'info', 'ring.etl').trace[0].duration_s 0.5 29 'the length of what the ring kept'
    $rows = (Get-Result 'profile', 'ring.etl', '-p', 'powershell', '--by', 'name').profile
    Assert-Between $rows[0].'Timer.samples' 500 300000 'the number of samples in the ring'
}

$all['repair'] = {
    $before = Get-TimerInterval
    $run = Start-Process $etwperf 'record --sample Timer:3ms -d 120 -o killed.etl' -PassThru -NoNewWindow
    for ($waited = 0; $waited -lt 100 -and -not (Test-SessionRuns); $waited++) { Start-Sleep -Milliseconds 200 }
    Stop-Process -Id $run.Id -Force
    $run.WaitForExit()
    Assert-That (Test-SessionRuns) 'the killed run left no session'
    Assert-That ((Get-TimerInterval) -ne $before) 'the killed run left the interval as it was'
    Invoke-Etwperf 'doctor' 1
    Invoke-Etwperf 'doctor', '--repair'
    Assert-That (-not (Test-SessionRuns)) 'the session still runs'
    Assert-That ((Get-TimerInterval) -eq $before) 'the interval was not put back'
}

$failed = @()
Push-Location (New-Item acceptance -ItemType Directory -Force)
foreach ($check in $Checks) {
    Write-Host "== $check"
    try {
        Assert-That $all.Contains($check) 'there is no such check'
        & $all[$check] | Out-Host
        Assert-That (-not (Test-SessionRuns)) 'a session is left'
    } catch {
        Write-Host "::error::${check}: $_"
        $failed += $check
    }
}
Pop-Location
Write-Host "$($failed.Count) of $($Checks.Count) checks failed. $failed"
exit [int] ($failed.Count -gt 0)
