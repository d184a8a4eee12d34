import { useLayoutEffect, useRef, useState } from "react";

const NEAR = 12;

/**
 * Keeps a scroller at its end while its content grows, until the reader scrolls up,
 * by wheel, scrollbar or key. Reaching the end again, or a new `key`, takes it back.
 */
export function useStickToBottom(key: string) {
  const scroller = useRef<HTMLDivElement>(null);
  const stuck = useRef(true);
  const touched = useRef(false);
  const [away, setAway] = useState(false);
  const toEnd = () => {
    [stuck.current, touched.current] = [true, false];
    scroller.current?.scrollTo({ top: scroller.current.scrollHeight });
  };
  useLayoutEffect(() => {
    const element = scroller.current as HTMLDivElement;
    let lastTop = element.scrollTop;
    let lastRange = 0;
    const range = () => element.scrollHeight - element.clientHeight;
    const follow = () => {
      if (stuck.current) element.scrollTop = element.scrollHeight;
      [lastTop, lastRange] = [element.scrollTop, range()];
    };
    const onScroll = () => {
      // Content that changes size moves the scroll too, and that is not the reader leaving.
      const byReader = touched.current || range() === lastRange;
      if (byReader && element.scrollTop !== lastTop)
        stuck.current = range() - element.scrollTop < NEAR;
      lastTop = element.scrollTop;
      setAway(!stuck.current);
    };
    // The wheel is heard before the scroll, which the next token might otherwise undo.
    const onInput = (event: Event) => {
      touched.current = true;
      if ((event as WheelEvent).deltaY < 0 && element.scrollTop > 0) stuck.current = false;
    };
    const observer = new ResizeObserver(follow);
    for (const target of [element, ...element.children]) observer.observe(target);
    const listening = new AbortController();
    const options = { passive: true, signal: listening.signal };
    element.addEventListener("scroll", onScroll, options);
    for (const type of ["wheel", "pointerdown", "keydown"])
      element.addEventListener(type, onInput, options);
    return () => {
      observer.disconnect();
      listening.abort();
    };
  }, []);
  // biome-ignore lint/correctness/useExhaustiveDependencies: only a new key takes the scroll back
  useLayoutEffect(toEnd, [key]);
  return { scroller, away, toEnd };
}
