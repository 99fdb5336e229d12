/** The name of the event on which the timer hook reports. The bundle's wrapper supplies it. */
declare const CHANNEL: string;

/** From the DevTools command line API: Chrome's own computed role and name. */
declare const getAccessibleRole: unknown;
declare const getAccessibleName: unknown;

interface HTMLElement {
  editContext?: { text: string } | null;
}

/** Sends text to the Go side's observer. Only the isolated world has it. */
declare function signal(payload: string): void;
