/** The JUnit side of the sandbox. It is packaged as triage-test, and is not in triage.jar. */
@NullMarked
package dev.triage.kit;

import org.jspecify.annotations.NullMarked;
