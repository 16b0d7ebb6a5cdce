#pragma once

typedef int _crt_argv_mode;
