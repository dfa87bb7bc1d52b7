/** Makes, records and retries the calls to partners. */
@NullMarked
package dev.triage.call;

import org.jspecify.annotations.NullMarked;
