/* How many threads this process has started and not joined. */
#pragma once

int unjoined_threads(void);
