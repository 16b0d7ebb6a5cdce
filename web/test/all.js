// One process for all the tests, so that they share a browser. ETWPERF_BIN names the folder of the programs.
import "./counters.js";
import "./flame.js";
import "./windowsperf.js";
import "./parts.js";
import "./views.js";
