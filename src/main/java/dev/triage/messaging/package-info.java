/** What Triage needs of a broker, in types that belong to no broker and not to JMS. */
@NullMarked
package dev.triage.messaging;

import org.jspecify.annotations.NullMarked;
