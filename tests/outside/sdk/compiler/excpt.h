#pragma once

typedef int EXCEPTION_DISPOSITION;
