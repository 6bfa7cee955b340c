// Numbers and times as people read them.

export const count = (number) => number.toLocaleString();
export const counted = (number, noun) => `${count(number)} ${noun}${number === 1 ? "" : "s"}`;
export const signed = (weight) => (weight < 0 ? "−" : "+") + Math.abs(weight).toFixed(2);
export const sum = (numbers) => numbers.reduce((total, number) => total + number, 0);
export const sentence = (text) => text[0].toUpperCase() + text.slice(1).replaceAll("_", " ");

export function percent(share) {
  if (share >= 0.1) return `${share === 1 ? 100 : Math.min(99.9, share * 100).toFixed(1)}%`;
  return `${Number((share * 100).toPrecision(2))}%`;
}

export const probabilityOf = (logOdds) => 1 / (1 + Math.exp(-logOdds));
export const logOddsOf = (probability) => Math.log(probability / (1 - probability));

// With as many digits as it takes to tell it from 0 and from 1.
export function probability(value) {
  const margin = Math.min(value, 1 - value);
  return value.toFixed(Math.min(7, Math.max(3, 1 - Math.floor(Math.log10(margin)))));
}

const formatter = (options) => new Intl.DateTimeFormat(undefined, options).format;
export const day = formatter({ month: "short", day: "numeric" });
export const clock = formatter({ hour: "2-digit", minute: "2-digit", hourCycle: "h23" });
export const moment = formatter({ dateStyle: "medium", timeStyle: "medium", hourCycle: "h23" });

export function recent(date) {
  return date.toDateString() === new Date().toDateString() ? clock(date) : day(date);
}
