/** What the commands share: options, the API's client and the terminal. */
@NullMarked
package dev.triage.cli.support;

import org.jspecify.annotations.NullMarked;
